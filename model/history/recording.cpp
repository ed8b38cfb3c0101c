#include "model/history/recording.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/prices/probe_meanings.hpp"

namespace model {
namespace {

using Rate = std::optional<double>;

Rate rate_between(const Flow& before, const Flow& after, const Interval& interval) {
  const auto measured = after.measured_time - before.measured_time;
  if (measured < interval.length / 2) return std::nullopt;
  return (after.measured_total - before.measured_total) / measured.count();
}

template <typename Key, typename Value>
Rate sum_of(std::initializer_list<Key> keys, const Value& value_of) {
  double sum = 0;
  for (const auto key : keys) {
    const Rate value = value_of(key);
    if (!value) return std::nullopt;
    sum += *value;
  }
  return sum;
}

void record_cpu(Interval& interval, const CpuLoad& before, CpuLoad after) {
  for (auto& [mode, flow] : after.seconds) {
    flow.per_second = before.seconds.contains(mode) ? rate_between(before.seconds.at(mode), flow, interval) : Rate{};
  }
  const auto shares = shares_of(after);
  const auto percent = [&](CpuMode mode) -> Rate {
    if (!after.seconds.contains(mode)) return 0;  // an old kernel books that time in another column
    return shares.contains(mode) ? Rate{100 * shares.at(mode)} : Rate{};
  };
  using enum CpuMode;
  interval.set(Series::system, sum_of({system, irq, softirq}, percent));
  interval.set(Series::cpu, sum_of({user, nice, guest, guest_nice, system, irq, softirq}, percent));
  if (after.seconds.contains(steal)) interval.set(Series::steal, percent(steal));
  interval.set(Series::cpus, Rate{after.online_cpus});
}

void record_disks(Interval& interval, const DiskLoad& before, const DiskLoad& after) {
  const auto both_ways = [&](Flow DiskFlow::*flow) {
    return sum_of({Direction::read, Direction::write}, [&](Direction direction) {
      return rate_between(before.directions.at(direction).*flow, after.directions.at(direction).*flow, interval);
    });
  };
  const auto operations = both_ways(&DiskFlow::operations);
  const auto seconds = both_ways(&DiskFlow::seconds);
  interval.set(Series::iops, operations);
  // The kernel counts whole milliseconds. Leaving out the minutes that read zero would raise a longer mean.
  if (operations > 0 && seconds) interval.set(Series::disk_latency_ms, 1000 * *seconds / *operations);
}

// "15.4" is 150004, and "9.6.3" is 90603.
Rate version_number(std::string_view version) {
  const auto parts = base::split(version, ".");
  const auto part = [&](std::size_t index) {
    return index < parts.size() ? base::to_number<double>(parts[index]) : Rate{};
  };
  if (!part(0) || !part(1)) return std::nullopt;
  return *part(0) * 10000 + (part(2) ? *part(1) * 100 + *part(2) : *part(1));
}

void record_work(Interval& interval, const std::string& source, const Work& before, const Work& after) {
  auto& means = interval.sources[source];
  for (const auto& [unit, flow] : after.units) {
    if (before.units.contains(unit)) means.set(series_of(unit), rate_between(before.units.at(unit), flow, interval));
  }
  const double cpus = interval[Series::cpus].value_or(0);
  if (!before.cpu || !after.cpu || cpus <= 0) return;
  // The CPU time will be held against the work, so it must not be of another part of the interval.
  const auto is_of_other_time = [&](const auto& entry) {
    const auto& [unit, flow] = entry;
    return means[series_of(unit)] && !cover_same_time(before.units.at(unit), flow, before.cpu->user, after.cpu->user);
  };
  if (std::ranges::any_of(after.units, is_of_other_time)) return;
  const auto percent = [&](Flow ServerCpu::*mode) {
    const auto cores = rate_between(*before.cpu.*mode, *after.cpu.*mode, interval);
    return cores ? Rate{100 * *cores / cpus} : Rate{};
  };
  means.set(SourceSeries::system, percent(&ServerCpu::system));
  means.set(SourceSeries::cpu, sum_of({&ServerCpu::user, &ServerCpu::system}, percent));
}

void record_postgres(Interval& interval, const std::string& source, const PostgresLoad& before,
                     const PostgresLoad& after) {
  const auto rate = [&](PostgresCount count) {
    if (!before.counts.contains(count) || !after.counts.contains(count)) return Rate{};
    return rate_between(before.counts.at(count), after.counts.at(count), interval);
  };
  using enum PostgresCount;
  auto& means = interval.sources[source];
  means.set(SourceSeries::rows_read, rate(returned));
  means.set(SourceSeries::rows_written, sum_of({inserted, updated, deleted}, rate));
  means.set(SourceSeries::postgres_version, version_number(after.server.version));
}

void record_overhead(Interval& interval, const Estimate& ratio) {
  const auto busy = interval[Series::cpu];
  if (!busy) return;
  interval.set(Series::overhead, *busy * ratio.value);
  interval.set(Series::overhead_low, *busy * ratio.low);
  interval.set(Series::overhead_high, *busy * ratio.high);
}

void record_probes(Interval& interval, const Timings& timings, const std::optional<Defences>& defences) {
  std::optional<Seconds> clock;
  probe::Names names;
  for (const auto& [name, probe] : timings.probes) {
    // These run too rarely for one week to be held against another, and cost this host nothing.
    if (!probe::is_for_forecasts_only(name, defences)) names.insert(name);
  }
  for (const auto& name : names) {
    const auto* timing = timings.fastest(name);
    if (timing == nullptr) continue;
    const auto own_clock = timing->cycle_when_quiet();
    if (!clock) clock = own_clock;
    const auto quiet = own_clock ? timing->quiet / *own_clock * *clock : timing->quiet;
    interval.set(name, (probe::waits_for_device(name) ? timing->typical : quiet).count());
  }
  if (clock) interval.set(Series::cycle_seconds, clock->count());
}

}  // namespace

Interval interval_between(const Snapshot& before, const Snapshot& after, Date start) {
  Interval interval{start, after.taken_at - before.taken_at};
  if (before.cpu && after.cpu) record_cpu(interval, *before.cpu, *after.cpu);
  if (before.disks && after.disks) record_disks(interval, *before.disks, *after.disks);
  for (const auto& [source, work] : after.work) {
    if (before.work.contains(source)) record_work(interval, source, before.work.at(source), work);
  }
  for (const auto& [source, load] : after.postgres) {
    if (before.postgres.contains(source)) record_postgres(interval, source, before.postgres.at(source), load);
  }
  if (after.workload.overhead) record_overhead(interval, after.workload.overhead->ratio);
  if (after.timings) record_probes(interval, *after.timings, after.defences);
  return interval;
}

std::optional<Reference> reference_from(const Snapshot& snapshot) {
  if (!snapshot.defences || !snapshot.defences->is_unmitigated() || !snapshot.processor || !snapshot.kernel ||
      !snapshot.timings) {
    return std::nullopt;
  }
  Reference reference{*snapshot.processor, snapshot.kernel->release, snapshot.timings->seccomp.value_or(false)};
  for (const auto* name : probe::with_floors) {
    const auto* timing = snapshot.timings->fastest(name);
    if (timing != nullptr && timing->quiet > Seconds{}) reference.probes[name] = *timing;
  }
  return reference.probes.contains(probe::syscall) ? std::optional{reference} : std::nullopt;
}

}  // namespace model
