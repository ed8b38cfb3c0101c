#include "model/work/server_window.hpp"

#include "support/catch.hpp"
#include "support/host.hpp"

namespace {

using base::Seconds;

// Two clusters with one name, which are sampled 20 times for each second of their CPU time.
struct TwoClusters : PretendHost {
  static constexpr int first = 100;
  static constexpr int second = 200;

  TwoClusters() { add_reference(); }

  // Each step is ten seconds, in which each cluster keeps half a core busy.
  void watch_for(int more_steps) {
    for (; more_steps > 0; --more_steps, ++step) {
      profile = profile_of({});
      for (const auto& [root, tally] : tallies) {
        profile->recent.add("postgres", tally, Seconds{0.05});
        profile->recent.servers[root] = tally;
        profile->recent.servers[root] *= share_named;
      }
      auto readings = readings_after(step);
      const auto now = at(10.0 * static_cast<double>(step));
      for (const auto& [root, tally] : tallies) {
        auto& cpu_time =
            times.try_emplace(root, model::ServerCpuReading{.service = "postgres", .root = root}).first->second;
        cpu_time.read_at = now;
        cpu_time.user += Seconds{0.05} * tally[model::Place::user];
        cpu_time.system += Seconds{0.05} * tally.in_kernel();
        if (is_readable) readings.server_cpu["postgres:" + std::to_string(root)] = cpu_time;
      }
      for (auto& [name, probe] : probes.probes) probe.by_core_type.at(0).measured_at = now;
      snapshot = tracker.advance(readings, probes, now, profile);
    }
  }

  [[nodiscard]] const model::Work& work_of(int root) const {
    return snapshot.work.at("postgres:" + std::to_string(root));
  }

  std::map<int, model::Tally> tallies{{first, database_tally(100)}, {second, computing_tally(100)}};
  double share_named = 1;
  bool is_readable = true;
  std::map<int, model::ServerCpuReading> times;
  std::uint64_t step = 0;
  model::Tracker tracker{{}};
  model::Snapshot snapshot;
};

}  // namespace

TEST_CASE_METHOD(TwoClusters, "two clusters with one process name each get their own figure") {
  watch_for(8);
  for (const int root : {first, second}) CHECK(work_of(root).overhead->method == model::Method::profiler);
  CHECK(work_of(first).overhead->ratio.value > 20 * work_of(second).overhead->ratio.value);
}

TEST_CASE_METHOD(TwoClusters, "a server is watched until there are enough samples, or for a quarter of an hour") {
  tallies[first] = database_tally(150);
  tallies[second] = computing_tally(10);
  watch_for(200);
  CHECK(work_of(first).watched.own.count() == Approx(model::ServerWindow::enough_samples).margin(200));
  CHECK(work_of(second).watched.host.elapsed.count() == Approx(900).margin(20));
}

TEST_CASE_METHOD(TwoClusters, "when a server's work changes, its earlier samples are soon dropped") {
  watch_for(60);
  const double before = work_of(first).overhead->ratio.value;
  tallies[first] = computing_tally(100);
  watch_for(9);
  CHECK(work_of(first).overhead->ratio.value < before / 10);
}

TEST_CASE_METHOD(TwoClusters, "a server that misses a reading keeps its samples, and one that is long gone does not") {
  const auto [missed, kept] = GENERATE(table<int, double>({{1, 2000}, {20, 100}}));
  watch_for(20);
  is_readable = false;
  watch_for(missed);
  is_readable = true;
  watch_for(2);
  CHECK(work_of(first).watched.own.count() == Approx(kept));
}

TEST_CASE_METHOD(TwoClusters, "a fall back to system time says why") {
  std::string cause;
  SECTION("short-lived processes") {
    share_named = 0.3;
    cause = "could not tell whose";
  }
  SECTION("a server that does little") {
    tallies[first] = database_tally(5);
    cause = "too few samples of the server";
  }
  watch_for(8);
  CHECK(work_of(first).overhead->method == model::Method::system_time);
  CHECK_THAT(work_of(first).overhead->why_system_time, Contains(cause));
}

TEST_CASE("a server's part of the samples is its part of the time, though the rate of samples has changed") {
  model::ServerWindow window;
  model::ServerCpu cpu{.service = "postgres", .root = 10};
  model::ServerActivity whole;
  const auto watch = [&](double share, double samples) {
    model::Activity step{.elapsed = Seconds{15}};
    step.samples.add("all", computing_tally(samples), Seconds{15} / samples);
    step.samples.servers[cpu.root] = computing_tally(share * samples);
    cpu.user.total += 15 * share;
    whole = window.advance(step, cpu);
  };
  for (int step = 0; step <= 12; ++step) watch(0.1, 2100);
  for (int step = 0; step < 20; ++step) watch(1, 300);
  CHECK(whole.own.count() / whole.host.samples.total().count() == Approx((12 * 0.1 + 20) / 32));
}
