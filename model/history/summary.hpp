#pragma once

#include <memory>

#include "model/comparison/report.hpp"
#include "model/history/epoch.hpp"
#include "model/steps/recent_costs.hpp"

namespace model {

// What the history has to say about now.
struct HistorySummary {
  PatchLevel level;
  Date recorded_since;
  std::optional<Date> since;                 // of this level; unknown without a history
  std::vector<std::string> changes;          // that began this level
  std::shared_ptr<const Report> last_patch;  // shared, as every snapshot carries it
  std::vector<Reference> floors;
  std::vector<RecentCost> recent_costs;  // from other weeks than the rest, so summary_of leaves it empty
  std::shared_ptr<const Causes> drift;   // the same; it may be null
};

// The history must have an epoch, and its dates in order.
HistorySummary summary_of(History history, const CompareSettings& settings);

// What got dearer in the last day, against two days a week before, or the first that this patch level has. It needs the
// intervals of recent_span.
Causes causes_of_drift(const History& history, const CompareSettings& settings);

}  // namespace model
