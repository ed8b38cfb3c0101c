#include "model/counters/disk_load.hpp"

#include <algorithm>
#include <limits>

#include "model/counters/kernel_counter.hpp"

namespace model {
namespace {

// Generous bounds for one device. A gain past them is a fault in the counter.
constexpr double most_operations_per_second = 5e7;
constexpr double most_in_flight = 4096;
constexpr Seconds longest_operation{120};

struct DiskStep {
  Step operations;
  Step seconds;
};

DiskStep whole_of(const DiskCounts& counts) {
  return {{static_cast<double>(counts.operations)}, {static_cast<double>(counts.milliseconds) / 1000}};
}

DiskStep step_between(const DiskCounts& before, const DiskCounts& after, Seconds elapsed, Rebound& rebound) {
  DiskCounts gain{after.operations - before.operations, after.milliseconds - before.milliseconds};
  // The kernel prints the milliseconds in 32 bits, which a busy disk wraps within days.
  constexpr std::uint64_t low_32_bits = std::numeric_limits<std::uint32_t>::max();
  if (after.milliseconds < before.milliseconds && before.milliseconds <= low_32_bits) gain.milliseconds &= low_32_bits;

  const auto step = whole_of(gain);
  const double in_flight = std::min(step.operations.amount + 1, most_in_flight);
  const bool plausible = !rebound.is_in(before.operations, after.operations) &&
                         step.operations.amount <= most_operations_per_second * (elapsed.count() + 1) &&
                         step.seconds.amount <= in_flight * (elapsed + longest_operation).count();
  return plausible ? step : DiskStep{Step::unknown(), Step::unknown()};
}

Flow sum(const Flow& one, const Flow& other) {
  Flow both{one.total + other.total, std::nullopt};
  if (one.per_second && other.per_second) both.per_second = *one.per_second + *other.per_second;
  return both;
}

}  // namespace

std::optional<double> DiskFlow::latency_seconds() const {
  if (seconds.per_second.value_or(0) <= 0 || operations.per_second.value_or(0) <= 0) return std::nullopt;
  return *seconds.per_second / *operations.per_second;
}

DiskFlow DiskLoad::both() const {
  const auto& reads = directions.at(Direction::read);
  const auto& writes = directions.at(Direction::write);
  return {sum(reads.operations, writes.operations), sum(reads.seconds, writes.seconds)};
}

DiskLoad DiskTracker::advance(Disks disks, Instant now) {
  const auto elapsed = stopwatch_.lap(now);
  DiskLoad load;
  for (const auto direction : base::all_of<Direction>()) {
    DiskStep total;
    for (const auto& [name, counts] : disks) {
      DiskStep step;
      if (const auto before = previous_.find(name); before != previous_.end()) {
        step = step_between(before->second.at(direction), counts.at(direction), *elapsed, rebounds_[name][direction]);
      } else if (!elapsed && origin_ == Origin::counter_start) {
        step = whole_of(counts.at(direction));
      }
      total.operations += step.operations;
      total.seconds += step.seconds;
    }
    auto& meters = meters_[direction];
    meters.operations.add(total.operations, elapsed);
    meters.seconds.add(total.seconds, elapsed);
    load.directions[direction] = {meters.operations.flow(shortest_kernel_window),
                                  meters.seconds.flow(shortest_kernel_window)};
  }
  std::erase_if(rebounds_, [&](const auto& disk) { return !disks.contains(disk.first); });
  previous_ = std::move(disks);
  return load;
}

}  // namespace model
