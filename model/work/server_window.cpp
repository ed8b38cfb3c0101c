#include "model/work/server_window.hpp"

#include <utility>

namespace model {
namespace {

constexpr Seconds server_slice_length{15};
// In the kernel's share of the server's time. Its count of ticks is noisy too, which is allowed for besides.
constexpr double least_change_of_work = 0.05;
constexpr double most_time_mismatch = 0.3;

// A server that is known only by its cgroup has no first process, and goes by its service's name.
Tally samples_of(const ServerCpu& cpu, const Samples& samples) {
  if (cpu.root != 0) return samples.servers.contains(cpu.root) ? samples.servers.at(cpu.root) : Tally{};
  return samples.services.contains(cpu.service) ? samples.services.at(cpu.service) : Tally{};
}

bool is_other_work(const ServerActivity& one, const ServerActivity& other) {
  const auto shorter = std::min(one.busy, other.busy);
  if (shorter <= Seconds{}) return false;
  const double noise = std::sqrt(longest_tick / shorter);
  return std::abs(one.system / one.busy - other.system / other.busy) > least_change_of_work + noise;
}

std::optional<std::string> why_not_its_samples(const ServerCpu& cpu, const ServerActivity& watched) {
  const double all = watched.host.samples.total().count();
  const double sampled = watched.host.samples.time.count() * watched.own.count() / all;
  const double expected = all * (watched.busy / watched.host.samples.time);
  if (expected >= fewest_useful_samples && sampled < (1 - most_time_mismatch) * watched.busy.count()) {
    return watched.host.partly_sampled
               ? "the profiler did not sample some of the CPUs or some of the time"
               : "the profiler could not tell whose many of the samples were, as when processes end within seconds";
  }
  if (watched.own.count() < fewest_useful_samples) return "the profiler has too few samples of the server";
  if (cpu.root == 0 && sampled > (1 + most_time_mismatch) * watched.busy.count())
    return "other processes go by the same name as the server's cgroup";
  return std::nullopt;
}

Usage usage_by_system_time(const ServerCpu& cpu, const Activity& recent, const std::optional<Profile>& profile,
                           const Prices& prices) {
  const auto system = cpu.system.per_second.value_or(0) * recent.elapsed;
  Activity own{recent.elapsed, recent.capacity, cpu.cores().value_or(0) * recent.elapsed, system, {}, recent.events};
  own.undercounted = recent.undercounted;
  const double kernel_share = system < recent.system ? system / recent.system : 1;
  for (auto& [event, count] : own.events) {
    if (event != Event::interrupt) count *= kernel_share;  // Interrupts are shared out by user time later.
  }
  return unsampled_usage({}, own, profile, prices);
}

}  // namespace

ServerActivity& ServerActivity::operator+=(const ServerActivity& more) {
  host += more.host;
  own += more.own;
  busy += more.busy;
  system += more.system;
  sampled += more.sampled;
  return *this;
}

ServerActivity ServerWindow::advance(const Activity& step, const ServerCpu& cpu) {
  const auto last = std::exchange(last_, cpu);
  const auto unread_for = std::exchange(unread_for_, std::nullopt);
  if ((last && last->root != cpu.root) || unread_for > 2 * rate_window) slices_.clear();
  if (last && last->root == cpu.root && !unread_for && step.elapsed > Seconds{}) {
    const Seconds system{cpu.system.total - last->system.total};
    ServerActivity more{step, samples_of(cpu, step.samples), system + Seconds{cpu.user.total - last->user.total},
                        system};
    more.host.samples = {.services = {{other_services, step.samples.total()}}, .time = step.samples.time};
    if (more.own.count() > 0) more.sampled = step.samples.time * more.own.count() / step.samples.total().count();
    if (slices_.empty() || slices_.front().host.elapsed >= server_slice_length) slices_.emplace_front();
    slices_.front() += more;
    slices_.resize(slices_to_keep());
  }
  ServerActivity whole;
  for (const auto& slice : slices_) whole += slice;
  // Some slices may be sampled more densely than others. The server's part of the samples must still be its part of the
  // time.
  if (whole.sampled > Seconds{}) {
    auto& all = whole.host.samples.services.at(other_services);
    all *= whole.own.count() * (whole.host.samples.time / whole.sampled) / all.count();
  }
  return whole;
}

void ServerWindow::skip(Seconds elapsed) { unread_for_ = unread_for_.value_or(Seconds{}) + elapsed; }

std::size_t ServerWindow::slices_to_keep() const {
  ServerActivity newer;
  std::size_t kept = 0;
  for (const auto& slice : slices_) {
    const bool has_enough = newer.own.count() >= enough_samples || newer.host.elapsed >= longest;
    if (newer.host.elapsed >= rate_window) {
      // A time that was not sampled whole would make the server's samples look too few for as long as it was kept.
      const bool spoils = slice.host.partly_sampled && !newer.host.partly_sampled;
      if (has_enough || spoils || is_other_work(newer, slice)) break;
    }
    newer += slice;
    ++kept;
  }
  return kept;
}

Overhead overhead_of(const ServerCpu& cpu, const ServerActivity& watched, const Activity& recent,
                     const std::optional<Profile>& profile, const Prices& prices) {
  auto cause = why_unsampled(watched.host, profile);
  cause = cause ? why_no_samples(*cause) : why_not_its_samples(cpu, watched);
  if (cause) {
    return {share_of({usage_by_system_time(cpu, recent, profile, prices)}, prices), prices.basis, Method::system_time,
            *cause};
  }
  const auto usage = SampledUsage{watched.host, *profile, prices}.of({watched.own});
  Overhead overhead{share_of({usage}, prices), prices.basis, Method::profiler};
  overhead.calls_per_cpu_second = usage.calls.value / usage.busy.count();
  return overhead;
}

}  // namespace model
