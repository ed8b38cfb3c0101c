#include "probes/profiler/cpu_streams.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

namespace probes {
namespace {

// A silent CPU is usually just idle, and asking wakes it, so it is asked rarely.
constexpr double silent_reads_before_asking = 10;
constexpr double reads_buffered = 4;
constexpr double most_stretch = 0.05;
// A new period restarts the timer, which must then still fire many times before the next read.
constexpr double least_periods_per_read = 20;
// Setting one interrupts that CPU and waits for it, which would be a large part of a read.
constexpr int reads_with_one_period = 6;

bool still_runs(const SampleStream& stream) {
  const auto before = stream.nanoseconds_run();
  return stream.nanoseconds_run() != before;
}

// A kernel may have no room for call chains, and the samples are of use without them.
std::unique_ptr<SampleStream> open_stream(SampleStream::Target target) {
  try {
    return std::make_unique<SampleStream>(target);
  } catch (const std::system_error&) {
    if (!std::exchange(target.with_callers, false)) throw;
    target.with_idle = false;
    return std::make_unique<SampleStream>(target);
  }
}

}  // namespace

base::Seconds CpuStreams::period() const { return shortest_period_ * (1 + most_stretch / 2); }

Records CpuStreams::drain(base::Instant now) {
  Records records;
  for (auto& [cpu, watched] : streams_) {
    const auto before = records.samples.size();
    watched.stream->drain_into(records);
    if (records.samples.size() > before) watched.alive_at = now;
  }
  return records;
}

void CpuStreams::cover(const std::vector<int>& cpus, int density, base::Instant now) {
  const auto count = static_cast<double>(cpus.size());
  const base::Seconds period{std::max(count / settings_.most_per_second, 1 / settings_.most_per_cpu_second) / density};
  const auto read_every = settings_.read_every / density;
  density_ = density;
  if (std::exchange(shortest_period_, period) != period) streams_.clear();
  // With one fixed period, all CPUs would be sampled at the same instant, and in step with any regular workload.
  const auto own_period = [&] { return period * std::uniform_real_distribution{1.0, 1 + most_stretch}(random_); };
  reads_ = (reads_ + 1) % reads_with_one_period;
  const bool varies_now = reads_ == 0 && least_periods_per_read * period <= read_every;

  const auto longest_silence = silent_reads_before_asking * std::max(settings_.read_every, period);
  std::map<int, CpuStream> kept;
  for (const int cpu : cpus) {
    auto watched = std::move(streams_[cpu]);
    try {
      if (watched.stream && now - watched.alive_at > longest_silence) {
        if (!still_runs(*watched.stream)) watched.stream.reset();
        watched.alive_at = now;
      }
      if (watched.stream && varies_now) watched.stream->set_period(own_period());
      if (!watched.stream) {
        auto target = wanted_;
        target.cpu = cpu;
        target.period = own_period();
        target.longest_unread = reads_buffered * read_every;
        watched.stream = open_stream(target);
        watched.alive_at = now;
      }
      kept[cpu] = std::move(watched);
    } catch (const std::system_error&) {
      continue;  // it has just gone offline, or we are out of files or locked memory; the coverage shows it
    }
  }
  streams_ = std::move(kept);
}

}  // namespace probes
