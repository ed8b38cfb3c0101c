#include "model/prices/probe_cost.hpp"

#include <algorithm>
#include <utility>

namespace model {
namespace {

constexpr double most_share_of_a_call = 0.9;

// Returns the share of a quiet call that one cycle takes.
double share_per_cycle(const Timing& timing) {
  return timing.cycle_when_quiet().value_or(cycle_of(timing)) / timing.quiet;
}

// The floor is what the mitigations leave of the call, and needs no table.
ProbeCost syscall_by_its_parts(const Timing& timing, const Expected& expected) {
  const auto share =
      at_most((expected.sum() + Estimate{0, 0, expected.undecided_high}) * (cycle_of(timing) / timing.typical),
              most_share_of_a_call);
  return {.floor_seconds = Estimate{1 - share.value, 1 - share.high, 1 - share.low} * timing.quiet.count(),
          .overhead = share,
          .is_sum_of_parts = true};
}

std::optional<ProbeCost> modelled_syscall(const Timing& timing, const Baseline& baseline) {
  const auto floor = published_syscall_floor(baseline.processor);
  const auto& parts = baseline.published.entry_cycles;
  if (parts.is_all_from_this_host() || (baseline.processor.is_arm && !parts.active.empty()))
    return syscall_by_its_parts(timing, parts);
  if (!floor || !timing.cycle) return std::nullopt;
  // No floor lies above what this host has been seen to do.
  const auto floor_share = at_most(floor->cycles * share_per_cycle(timing), 1);
  ProbeCost cost{floor_share * timing.quiet.count(), floor->microarchitecture};
  if (!baseline.defences) return cost;

  // A neighbour's noise would slow an unmitigated call too, so only the top rests on the typical cost.
  const double most = 1 - cost.floor_seconds.low / timing.typical.count();
  const auto expected = at_most(baseline.published.entry_cycles.sum() * share_per_cycle(timing), most);
  if (expected.high > 0) {
    cost.overhead = {std::clamp(1 - floor_share.value, expected.low, expected.high),
                     std::min(1 - floor_share.high, expected.low), most};
    // A call that is fast for what it mitigates must have a low floor.
    auto& seconds = cost.floor_seconds;
    seconds.value = std::clamp((1 - cost.overhead->value) * timing.quiet.count(), seconds.low, seconds.value);
  } else if (baseline.defences->is_unmitigated() || !baseline.published.code_share.active.empty()) {
    cost.overhead = {0, 0, most};
  }
  return cost;
}

ProbeCost calibrated_cost(const std::string& probe, const Timing& timing, const Baseline& baseline) {
  const auto& reference = *baseline.unmitigated(probe);
  const auto floor = Estimate{1, 1 - baseline.margin(), 1 + baseline.margin()};
  ProbeCost cost{.floor_seconds = at_most(floor * at_clock_of(timing, reference).quiet.count(), timing.quiet.count()),
                 .basis = baseline.reference->is_own ? Basis::measured : Basis::calibrated};
  if (!baseline.defences) return cost;

  const auto difference = share_above(timing, reference, baseline.margin());
  if (baseline.defences->is_unmitigated()) {
    cost.overhead = {0, 0, difference.high};
  } else if (probe != probe::syscall) {
    if (difference.high > 0) cost.overhead = difference;  // a slower reference tells nothing
  } else if (!baseline.published.entry_cycles.active.empty() || baseline.lacks_published_costs()) {
    cost.overhead = baseline.explained(difference, baseline.published.entry_cycles, share_per_cycle(timing));
  }
  return cost;
}

}  // namespace

Baseline::Baseline(Processor host_processor, std::optional<Defences> host_defences, const Timings& timings,
                   const Reference* host_reference, const std::optional<Kernel>& kernel)
    : processor{std::move(host_processor)}, defences{std::move(host_defences)}, reference{host_reference} {
  if (defences) published = published_costs(*defences, processor, timings);
  reference_is_alike = reference != nullptr && kernel && reference->kernel == kernel->release &&
                       reference->seccomp == timings.seccomp.value_or(false);

  // A floor above the mitigated cost is from a noisy or unlike host, and would make every mitigation look free.
  const auto* call = timings.fastest(probe::syscall);
  const auto* floor = unmitigated(probe::syscall);
  const bool is_mitigated = defences && !defences->is_unmitigated();
  if (is_mitigated && call != nullptr && floor != nullptr && share_above(*call, *floor, margin()).high == 0) {
    reference = nullptr;
  }
}

bool Baseline::lacks_published_costs() const { return !processor.family && defences && !defences->is_unmitigated(); }

const Timing* Baseline::unmitigated(const std::string& probe) const {
  return reference != nullptr && reference->probes.contains(probe) ? &reference->probes.at(probe) : nullptr;
}

Estimate Baseline::explained(const Estimate& difference, const Expected& expected, double unit) const {
  // Between two hosts that are otherwise alike, such a mechanism explains whatever it is seen to cost. The other
  // architectures have no published figures to say otherwise.
  const bool explains_all = lacks_published_costs() || (reference_is_alike && expected.varies_widely());
  const double limit = explains_all ? difference.high : expected.sum().high * unit;
  // A cost that is lost in the noise is still not nothing.
  const double value = difference.value > 0 ? difference.value : difference.high / 2;
  return {std::min(value, limit), std::min(difference.low, limit), difference.high};
}

std::map<std::string, ProbeCost> probe_costs(const Timings& timings, const Baseline& baseline) {
  std::map<std::string, ProbeCost> costs;
  for (const std::string name : probe::with_floors) {
    const auto* timing = timings.fastest(name);
    if (timing == nullptr) continue;
    if (baseline.unmitigated(name) != nullptr) {
      costs[name] = calibrated_cost(name, *timing, baseline);
    } else if (const auto cost = name == probe::syscall ? modelled_syscall(*timing, baseline) : std::nullopt) {
      costs[name] = *cost;
    }
  }
  return costs;
}

}  // namespace model
