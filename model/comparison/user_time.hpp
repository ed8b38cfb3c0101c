#pragma once

#include "model/comparison/periods.hpp"

namespace model {

// How much higher user time is after the patch than at the same hours before it, as a logarithm. It is the larger of
// the steps in the first days and in the whole window, because later traffic may undo the one or bring the other.
// Both periods must have some user time.
double user_time_step(const Periods& periods);

}  // namespace model
