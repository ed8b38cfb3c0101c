// Runs a made-up host through the exporter's own model and metric table, and prints each step's scrape.
// The input is a Pace, and then one Step a line; tests/harness/fleet.py writes them.
#include <iomanip>
#include <iostream>
#include <utility>

#include "collectors/collection.hpp"
#include "exporter/metrics/exposition.hpp"
#include "model/history/recording.hpp"
#include "support/host.hpp"
#include "support/patched_host.hpp"

namespace {

using base::Seconds;

constexpr std::size_t cpus = 16;

// The first line of input, in seconds.
struct Pace {
  double step = 0;
  double review = 0;
  double scraped_from = 0;  // earlier steps only make the history
};

// The time since the step before. `folder` has the host's proc and sys.
struct Step {
  double end = 0;
  std::string folder;
  double user = 0;  // in percent
  double system = 0;
  double steal = 0;
  double tps = 0;         // of a PostgreSQL, if the host has one
  double requests = 0;    // of an nginx, if the host has one
  double remote_tps = 0;  // of a second PostgreSQL, whose CPU time is not on this host
  double iops = 0;
  double latency_ms = 0;
  double call_ns = 0;
  double hooks = 0;  // the share of kernel time in a firewall and in auditing; below zero, the symbols are hidden
  // none, reboot, reset (of PostgreSQL's counters), refused (by PostgreSQL), stuck (the probes), unprofiled, or
  // misconfigured
  std::string event;
};

std::istream& operator>>(std::istream& in, Step& step) {
  return in >> step.end >> std::quoted(step.folder) >> step.user >> step.system >> step.steal >> step.tps >>
         step.requests >> step.remote_tps >> step.iops >> step.latency_ms >> step.call_ns >> step.hooks >> step.event;
}

// The database spends two fifths of its time in the kernel. Another service makes up the difference.
double database_share_of(const Step& step) {
  const double in_kernel = step.system / (step.user + step.system);
  return std::min(in_kernel / 0.4, (1 - in_kernel) / 0.6);
}

// Two thirds of the hooks' time is the firewall's, and the rest is auditing.
model::KernelProfile kernel_profile_during(const Step& step, double samples) {
  const double in_kernel = samples * step.system / (step.user + step.system);
  const std::string database = "postgresql.service";
  const auto usual = std::to_array<std::tuple<model::Site, const char*, double>>({
      {{database, "sendto"}, "tcp_sendmsg_locked", 0.14},
      {{database, "sendto"}, "tcp_write_xmit", 0.11},
      {{database, "syscall_boundary"}, "do_syscall_64", 0.20},
      {{database, "recvfrom"}, "tcp_recvmsg_locked", 0.12},
      {{database, "epoll_wait"}, "ep_poll", 0.10},
      {{database, "pread64"}, "filemap_read", 0.08},
      {{"batch.service", "page_fault"}, "handle_mm_fault", 0.07},
      {{"batch.service", "futex"}, "futex_wake", 0.06},
      {{"kernel", "interrupt"}, "net_rx_action", 0.05},
      {{database, "fdatasync"}, "blk_mq_submit_bio", 0.04},
      {{"batch.service", "openat"}, "link_path_walk", 0.02},
      {{"batch.service", "close"}, "dput", 0.01},
  });
  model::KernelProfile profile{.busy = samples};
  for (const auto& [site, function, share] : usual)
    profile.sites[site][function] = share * (1 - step.hooks) * in_kernel;
  if (step.hooks > 0) {
    profile.sites[{database, "sendto"}]["nft_do_chain [nf_tables]"] = step.hooks * in_kernel * 2 / 3;
    profile.sites[{database, "recvfrom"}]["audit_filter_syscall"] = step.hooks * in_kernel / 3;
  }
  return profile;
}

model::Profile profile_during(const Step& step, double elapsed) {
  const double samples = 10 * elapsed * cpus * (step.user + step.system);  // a millisecond each
  const double database = database_share_of(step);
  const auto other_tally = step.system / 0.4 > step.user / 0.6 ? null_call_tally : computing_tally;
  auto profile = profile_of({{"postgresql.service", database_tally(database * samples)},
                             {"batch.service", other_tally((1 - database) * samples)}});
  add_thunk_calibration(profile);
  auto& postgres = profile.recent.services.at("postgresql.service");
  postgres.in_thunks[model::Thunk::returns] = 0.08 * postgres[model::Place::kernel];
  profile.names_functions = step.hooks >= 0;
  if (profile.names_functions) profile.kernel = kernel_profile_during(step, samples);
  return profile;
}

// A host and its exporter, from one boot on.
class Boot {
 public:
  Boot(const std::filesystem::path& folder, double time)
      : readings_{collectors::Collection{{folder / "proc", folder / "sys"}, {"process"}}.read({})},
        booted_{time},
        time_{time} {
    readings_.cpu = {{}, Seconds{0.01}, cpus};
    readings_.disks.emplace();
  }

  model::Snapshot run_until(double time, const Step& step) {
    const double elapsed = time - std::exchange(time_, time);
    count(step, elapsed);
    auto readings = readings_;
    const bool is_refused = step.event == "refused";
    readings.collectors["postgres"] = {{is_refused ? base::Health::failed : base::Health::up}, Seconds{0.001}, 0};
    const model::PostgresServer server{"15.18", false, Seconds{booted_}, Seconds{time}};
    const model::PostgresDatabase database{"shop", rows_};
    if (!is_refused && step.tps > 0) {
      readings.postgres["postgres"] = {at(time), server, {{1, database}}};
      readings.server_cpu["postgres"] = {at(time), "its cgroup", "postgresql.service", 0.6 * database_cpu_,
                                         0.4 * database_cpu_};
    }
    if (step.requests > 0) {
      readings.collectors["nginx:edge"] = {{}, Seconds{0.001}, 0};
      readings.work["nginx:edge"] = {at(time), {{"", {{model::Unit::requests, requests_}}}}};
    }
    if (step.remote_tps > 0) {
      readings.collectors["postgres:reports"] = {{}, Seconds{0.001}, 0};
      readings.postgres["postgres:reports"] = {at(time), server, {{1, {"reports", remote_rows_}}}};
    }
    readings.process = {Seconds{0.0008 * (time - booted_)}, Seconds{booted_}, 20U << 20U, 300U << 20U, 12, 1024, 36};
    if (step.event != "stuck") probe(step);
    if (step.event == "unprofiled") return tracker.advance(readings, probes_, at(time));

    auto profile = profile_during(step, elapsed);
    profile.cpu_spent = Seconds{0.0001 * (time - booted_)};
    return tracker.advance(readings, probes_, at(time), profile);
  }

  // Long profiles, as an old history has them, keep the reviews quick.
  model::KeptProfile profile_if_due() {
    unkept_ += tracker.take_unrecorded();
    if (unkept_.busy == 0 || unkept_.span < model::longest_old_profile) return nullptr;
    return model::keep_profile(std::exchange(unkept_, {}));
  }

  void reset_postgres() { rows_.clear(); }

  model::Tracker tracker{{}};

 private:
  void count(const Step& step, double elapsed) {
    const auto gain = [&](double rate) { return static_cast<std::uint64_t>(std::llround(rate * elapsed)); };
    using enum model::CpuMode;
    std::map<model::CpuMode, double> percent{{user, step.user},
                                             {system, step.system},
                                             {steal, step.steal},
                                             {idle, 100 - step.user - step.system - step.steal}};
    for (const auto mode : base::all_of<model::CpuMode>()) readings_.cpu->ticks[mode] += gain(cpus * percent[mode]);
    database_cpu_ += Seconds{elapsed * cpus * (step.user + step.system) / 100 * database_share_of(step)};
    requests_ += step.requests * elapsed;
    for (auto& [event, total] : readings_.events) total += gain(10 * step.tps);
    for (const auto direction : base::all_of<model::Direction>()) {
      auto& counts = (*readings_.disks)["sda"][direction];
      counts.operations += gain(step.iops / 2);
      counts.milliseconds += gain(step.iops / 2 * step.latency_ms);
    }
    for (const auto kind : base::all_of<model::PostgresCount>()) {
      using enum model::PostgresCount;
      rows_[kind] += kind == rollbacks || kind == sessions ? 0 : gain((kind == commits ? 1 : 10) * step.tps);
      remote_rows_[kind] += kind == commits ? gain(step.remote_tps) : 0;
    }
  }

  void probe(const Step& step) {
    const double call = step.call_ns;
    const std::map<std::string, double> nanoseconds{{"syscall", call},
                                                    {"context_switch", 1200 + 2 * call},
                                                    {"page_fault", 600 + call},
                                                    {"tcp_round_trip", 8000 + 4 * call},
                                                    {"tlb_refill", 200},
                                                    {"verw", 10},
                                                    {"ssbd", 2},
                                                    {"indirect_branch", 9}};
    for (const auto& [name, quiet] : nanoseconds) {
      auto& one = probes_.probes[name];
      one.rounds += 20;
      one.by_core_type = {timing(1.1 * quiet, quiet, 3)};
      one.by_core_type.front().measured_at = at(time_);
    }
    probes_.budget = 0.0005;
    probes_.cpu_spent = Seconds{probes_.budget * (time_ - booted_)};
    probes_.seccomp = false;
  }

  model::Readings readings_;
  model::PostgresCounts rows_;
  model::PostgresCounts remote_rows_;
  Seconds database_cpu_{};
  double requests_ = 0;
  model::Timings probes_;
  model::KernelProfile unkept_;
  double booted_;
  double time_;
};

void replay(const Pace& pace) {
  std::optional<Boot> boot;
  model::History history;
  double next_review = 0;
  for (Step step; std::cin >> step;) {
    const base::Date start{Seconds{step.end - pace.step}};
    if (!boot || step.event == "reboot") {
      boot.emplace(step.folder, step.end - pace.step).run_until(step.end - pace.step, step);
      next_review = 0;
    }
    // Rates cover a minute, so the step's last minute stands for all of it.
    const auto earlier = boot->run_until(step.end - model::rate_window.count(), step);
    if (step.event == "reset") boot->reset_postgres();
    auto snapshot = boot->run_until(step.end, step);
    auto interval = model::interval_between(earlier, snapshot, start);
    interval.length = Seconds{pace.step};
    interval.profile = boot->profile_if_due();
    model::extend(history, {{start,
                             model::patch_level_of(snapshot.kernel, snapshot.processor, snapshot.vulnerabilities),
                             model::reference_from(snapshot),
                             {interval}}});

    if (step.end < pace.scraped_from) continue;
    if (step.end >= next_review) {
      next_review = step.end + pace.review;
      snapshot.history.emplace();
      snapshot.history_summary = model::summary_of(history, usual_windows);
      snapshot.history_summary->recent_costs = model::recent_costs_of(history, usual_windows);
      snapshot.history_summary->drift =
          std::make_shared<const model::Causes>(model::causes_of_drift(history, usual_windows));
      boot->tracker.remember(*snapshot.history, *snapshot.history_summary);
    }
    snapshot.reloads[model::Config::web] = {step.event == "misconfigured" ? base::Health::failed : base::Health::up};
    std::cout << exporter::to_prometheus(snapshot) << "# EOF\n";
  }
}

}  // namespace

int main() try {
  Pace pace;
  std::cin >> pace.step >> pace.review >> pace.scraped_from;
  replay(pace);
  return std::cin.eof() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
