#pragma once

#include "model/rollout/limits.hpp"
#include "model/rollout/outcome.hpp"

namespace model::gate {

using StrataBySignal = std::map<Series, Strata>;

// Returns the figures, and the reasons that follow from them alone. `tests` is how many groups are judged in all.
Outcome judge_costs(const StrataBySignal& strata, const Limits& limits, const Pace& pace, double tests);

}  // namespace model::gate
