#pragma once

#include "model/estimate.hpp"

// A slow-down has two measures. Code that takes three times as long has lost a share of 2/3, and has an added time
// of 2. Errors and factors apply to the added time, which has no upper end. A share therefore never reaches 1.

namespace model {

constexpr double as_added_time(double share) {
  constexpr double least_time_left = 0.01;  // A file or a noisy reference can claim that nothing is left.
  return share / std::max(1 - share, least_time_left);
}

constexpr double as_share(double added_time) { return added_time / (1 + added_time); }

constexpr Estimate as_added_time(const Estimate& share) {
  return {as_added_time(share.value), as_added_time(share.low), as_added_time(share.high)};
}

constexpr Estimate as_share(const Estimate& added_time) {
  return {as_share(added_time.value), as_share(added_time.low), as_share(added_time.high)};
}

}  // namespace model
