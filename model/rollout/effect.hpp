#pragma once

#include "model/rollout/strata.hpp"

// Pools the strata into what the patch cost, and says how much of that may be cold caches.

namespace model::gate {

struct Selection {
  HostFilter patched;   // takes all of them if it is empty
  HostFilter controls;  // is ignored where it would leave too few
  std::size_t fewest = Fleet::fewest_hosts;
};

// This is what the patch cost the selected hosts.
struct Effect : Pooled {
  std::optional<double> shared;  // the controls' step over the same hours, where the hosts have a past
  double cold = 0;               // so much of the value may be no more than cold caches
};

std::optional<Effect> effect_in(const Strata& strata, const Selection& selection, const Pace& pace);

// Returns how much cold caches may add to this host's step, by our judgement alone.
double cold_allowance(const Measurement& one, const Pace& pace);

}  // namespace model::gate
