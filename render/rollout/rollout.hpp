#pragma once

#include "model/rollout/rollout.hpp"
#include "render/document/document.hpp"

namespace render {

Document rollout_document(const model::gate::Rollout& rollout);

}  // namespace render
