#pragma once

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

using StrataBySignal = std::map<Series, Strata>;
using Looks = std::map<Hours, StrataBySignal>;  // it has each of them, and both signals

// Counts the patched hosts that have a step.
std::size_t compared_in(const Strata& strata);

// All CPU time leads, unless only system time has something to say of any patched host.
Series leading_signal(const StrataBySignal& strata);

// The hosts are of one group, and `now` is the bin at which the data end. A patched host is in one stratum of each.
Looks looks_at(const Hosts& hosts, const Candidate& candidate, const Pace& pace, int now);

}  // namespace model::gate
