#pragma once

#include <string>

#include "model/rollout/rollout.hpp"

namespace exporter {

std::string rollout_json(const model::gate::Rollout& rollout);

}  // namespace exporter
