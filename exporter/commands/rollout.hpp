#pragma once

#include "exporter/settings.hpp"
#include "model/rollout/outcome.hpp"

namespace exporter {

// Prints whether the hosts that still run the old kernel may get the new one, and returns that decision.
model::gate::Decision rollout(const Settings& settings);

}  // namespace exporter
