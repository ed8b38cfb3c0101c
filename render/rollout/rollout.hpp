#pragma once

#include <string>

#include "model/rollout/rollout.hpp"

namespace render {

std::string rollout_text(const model::Rollout& rollout, bool colour);
std::string rollout_page(const model::Rollout& rollout, std::string_view version);

}  // namespace render
