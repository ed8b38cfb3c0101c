#pragma once

#include "exporter/settings.hpp"
#include "model/comparison/evidence.hpp"
#include "model/rollout/fleet.hpp"

// Reads the source that the flags name, and shows how far it has got.

namespace exporter {

model::Evidence gather_host(const Settings& settings);
model::gate::Fleet gather_fleet(const Settings& settings);

}  // namespace exporter
