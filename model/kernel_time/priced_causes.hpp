#pragma once

#include "model/kernel_time/causes.hpp"

namespace model {

struct PricedCauses {
  std::vector<KernelCause> causes;
  std::optional<Change> net;  // with those too small to be listed; unknown if one that came or went has no price
};

// A mitigation slows all functions alike, or runs with interrupts off, so comparing functions misses it. Its size comes
// from the overhead that was estimated on each side.
PricedCauses priced_causes(const KernelProfile& before, const KernelProfile& after, const LevelChange& level);

}  // namespace model
