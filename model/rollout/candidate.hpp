#pragma once

#include "model/rollout/fleet.hpp"

// Finds the patch that is to be judged, and each host's part in it, from the hosts' epochs alone.

namespace model::gate {

// With neither of these, it is the newest patch that any host has run.
struct RolloutChoice {
  std::optional<std::string> kernel;
  std::optional<Date> begun;
};

// Sets the fleet's candidate and its hosts' patches. If any host was patched, it also sets the grid on which their
// usage is needed. `latest` is about when the data end, and decides only how fine that grid is.
void find_rollout(Fleet& fleet, const RolloutChoice& choice, std::optional<Date> latest,
                  const CompareSettings& settings);

}  // namespace model::gate
