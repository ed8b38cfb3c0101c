#pragma once

#include "model/rollout/rollout.hpp"
#include "render/document/chart.hpp"

// One chart for each signal.

namespace render {

std::vector<Chart> trend_charts(const model::Rollout& rollout);
std::vector<Chart> host_charts(const model::Rollout& rollout);

}  // namespace render
