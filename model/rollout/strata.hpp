#pragma once

#include <functional>

#include "model/rollout/measurement.hpp"

// Finds the controls for each patched host, and measures both over the same hours.

namespace model::gate {

struct Stratum {
  PanelRecipe recipe;
  std::vector<Measurement> patched;
  std::vector<Measurement> controls;  // each has the window of one of the patched hosts
  std::optional<double> shared;       // what is left of the controls' step once the hours' effects are off
  // This is each patched host's cost since its patch, less its own level before.
  std::map<const FleetHost*, Track> courses;

  // Returns the host's step less the controls'.
  [[nodiscard]] std::optional<Step> net_of(const Measurement& one) const;
};
using Strata = std::vector<Stratum>;

// The hosts are of one group, and `now` is the bin at which the data end. A patched host is in one stratum at most.
Strata strata_of(const Hosts& hosts, Series series, const Candidate& candidate, const Pace& pace, int now);

using HostFilter = std::function<bool(const FleetHost&)>;

struct Selection {
  Hours hours = Hours::all;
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
