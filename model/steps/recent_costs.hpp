#pragma once

#include "model/history/epoch.hpp"
#include "model/steps/daily_costs.hpp"

// What each host publishes, patched or not, so that rules can hold the patched ones against the rest.

namespace model {

struct RecentCost {
  Series series{};
  std::optional<double> now;  // the last day's cost at equal load, as a multiple of the oldest week's

  // The change across each day on which another host could have had a patch that is still being judged.
  struct Step {
    Date day;
    double change = 0;
    bool is_patch = false;   // of this host's own
    bool is_steady = false;  // the days before it moved so little that a patch would show
    // Of all CPU time at any load, where user time stands in for the load. Time that only moved from user to system
    // looks like a cost at equal user time, but leaves this as it was.
    std::optional<double> plain_change;
  };
  std::vector<Step> steps;
};

// The time whose intervals it needs.
Span recent_span(Date latest, const CompareSettings& settings);

// The history must have an epoch, and its dates in order.
std::vector<RecentCost> recent_costs_of(const History& history, const CompareSettings& settings);

}  // namespace model
