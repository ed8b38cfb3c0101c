#pragma once

#include "model/rollout/limits.hpp"

// Looks for a cost that only some of the patched hosts pay: among those that leapt, and in each value of each label.

namespace model::gate {

struct Hurt {
  Hosts hosts;
  Effect effect;
  HostLabels in_common;  // and not with most of the other patched hosts
  bool is_certain = false;
};

// Returns the hosts that were hurt beyond doubt, or else those that may have been, if there are any.
std::optional<Hurt> find_hurt(const Strata& strata, const Limits& limits, const Pace& pace);

}  // namespace model::gate
