#pragma once

#include "model/rollout/rollout.hpp"
#include "render/document/document.hpp"

namespace render {

// What stands under the answer and its charts: the evidence, the hosts, and what was read.
Passages detail_passages(const model::Rollout& rollout);

}  // namespace render
