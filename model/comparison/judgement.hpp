#pragma once

#include "model/comparison/comparison.hpp"

// From the signals' changes to their verdicts, and to the verdict on the patch. Size is in all CPU time.

namespace model {

// A move in system time counts only if it is at least this share of all CPU time.
inline constexpr double least_share_that_counts = 0.02;

// Where a move in system time does not count, this adds the reason to the confounders.
void judge(Comparison& comparison, double min_change);

}  // namespace model
