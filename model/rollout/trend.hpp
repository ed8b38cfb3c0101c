#pragma once

#include "model/rollout/strata.hpp"

namespace model::gate {

// This is for a chart. It has the patched hosts' change less the controls', from each host's own patch on.
struct Trend {
  Seconds step{};
  std::map<Date, double> changes;  // by the start of each step
};

Trend trend_of(const Strata& strata, const HostFilter& is_wanted, const Pace& pace);

}  // namespace model::gate
