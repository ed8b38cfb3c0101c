#include "model/comparison/signals.hpp"

namespace model {
namespace {

constexpr double probe_resolution_cycles = 0.5;
// A jump costs a cycle or several, by where the code happens to lie in each run.
constexpr double return_thunk_resolution_cycles = 8;

// A probe's figure is made of its last rounds, so neighbouring intervals repeat it, and their scatter is far too small.
struct ProbeNoise {
  Seconds renewed_every;
  double between_figures;  // the factor by which two figures of one kernel may differ
  double between_runs;     // the same for long means, as each run has its own place in memory
};
// Our judgement, from pairs of runs on one kernel. The system call gets most of the rounds.
constexpr ProbeNoise syscall_noise{std::chrono::minutes{2}, 1.3, 1};
constexpr ProbeNoise other_noise{std::chrono::minutes{15}, 1.7, 1.1};
// The TLB refill is a small difference between two times that each include a system call. Its noise is therefore a
// share of a system call's cost.
constexpr double tlb_refill_noise_in_calls = 0.5;

Bias noise_of(const std::string& probe, const Periods& periods) {
  const auto& [before, after] = std::tie(periods.before.mean, periods.after.mean);
  const auto& noise = probe == probe::syscall ? syscall_noise : other_noise;
  const double shrinks_by = std::sqrt(std::max(std::min(before.length, after.length) / noise.renewed_every, 1.0));
  const auto bias = Bias::either_way(std::log(noise.between_figures) / shrinks_by + std::log(noise.between_runs));
  if (probe != probe::tlb_refill) return bias;
  const double call = before[probe::syscall].value_or(0);
  return bias + from_resolution(tlb_refill_noise_in_calls * call / shrinks_by, before[probe], after[probe]);
}

}  // namespace

void add_probes(Comparison& comparison, const Periods& periods) {
  probe::Names probes;
  add_probe_names(probes, periods.before.mean);
  add_probe_names(probes, periods.after.mean);
  for (const auto& probe : probes) {
    const SeriesKey series{probe};
    auto signal = means_of(series, periods);
    const bool in_cycles = series.follows_clock() && periods.ratio(Series::cycle_seconds);
    const auto work_of = [&](const Interval& bin, const Period& /*period*/) {
      return value_in(bin, series, in_cycles);
    };
    const double resolution = probe == probe::return_thunk ? return_thunk_resolution_cycles : probe_resolution_cycles;
    const auto coarse = from_resolution(in_cycles ? resolution : 0, value_in(periods.before.mean, series, in_cycles),
                                        value_in(periods.after.mean, series, in_cycles));
    signal.change = change_from(periods.shift(work_of, false), coarse + noise_of(probe, periods));
    comparison.signals.push_back(signal);
  }
}

}  // namespace model
