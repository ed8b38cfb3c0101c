#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "model/overhead/profile.hpp"
#include "probes/profiler/own_samples.hpp"
#include "probes/profiler/thunks.hpp"

namespace probes {

// The few kernel addresses that the profiler tells apart. Only the thunks need symbols: the rest are learned by
// watching known work.
struct KernelAddresses {
  // The timer cannot fire while the kernel is being entered, so those samples pile up where interrupts come back on.
  std::optional<std::uint64_t> entry;
  // Single instructions that copy or clear memory. No branch mitigation slows them.
  std::set<std::uint64_t> copying;
  ThunkAddresses thunks;

  [[nodiscard]] model::Place place_of(const ClockSample& sample) const;
  void count(const ClockSample& sample, model::Tally& into) const;
};

// The kernel address with the most samples, if it has at least this share of them all.
std::optional<std::uint64_t> commonest_kernel_address(const std::vector<ClockSample>& samples, double least_share);

// The instruction that copies, among the samples of work that does so. It is the commonest by far. Where there are
// symbols, they also keep a thunk or the end of a lock from being taken for it.
std::optional<std::uint64_t> copying_address_in(std::vector<ClockSample> samples, const KernelSymbols& symbols);

// The instruction that clears pages. Handing them out can take longer, mostly under locks. The control is work that
// takes locks and clears nothing, so it shows their ends even where the kernel hides its symbols.
std::optional<std::uint64_t> clearing_address_in(std::vector<ClockSample> samples,
                                                 const std::vector<ClockSample>& control, const KernelSymbols& symbols);

struct Calibration {
  KernelAddresses addresses;
  model::Tally null_calls;
};

// Takes about a third of a second of the calling thread's time.
Calibration calibrate(const KernelSymbols& symbols, ThunkAddresses thunks, bool with_indirect_calls);

}  // namespace probes
