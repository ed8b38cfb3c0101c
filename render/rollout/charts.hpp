#pragma once

#include "model/rollout/rollout.hpp"
#include "render/document/chart.hpp"

// Both charts show the leading signal less the controls' change, as every figure of the page does.

namespace render {

std::vector<Chart> trend_charts(const model::gate::Rollout& rollout);
std::vector<Chart> host_charts(const model::gate::Rollout& rollout);

}  // namespace render
