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

std::vector<Step> steps_of(const std::vector<Measurement>& side, Hours hours, const HostFilter& is_wanted = {});

}  // namespace model::gate
