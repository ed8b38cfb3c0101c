#pragma once

#include "model/rollout/limits.hpp"
#include "model/rollout/outcome.hpp"

namespace model::gate {

// Returns the figures, and the reasons that follow from them alone. The figures are those of the usual hours, unless
// another look holds the rollout.
Outcome judge_costs(const Looks& looks, const Limits& limits, const Pace& pace);

}  // namespace model::gate
