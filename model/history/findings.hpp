#pragma once

#include <memory>

#include "model/comparison/report.hpp"
#include "model/history/epoch.hpp"

namespace model {

// What the history has to say about now.
struct Findings {
  PatchLevel level;
  std::optional<Date> since;                 // unknown without a history
  std::vector<std::string> changes;          // that began this level
  std::shared_ptr<const Report> last_patch;  // shared, as every snapshot carries it
  std::vector<Reference> floors;
};

// The history must have an epoch, and its dates in order.
Findings findings_in(History history, const CompareSettings& settings);

}  // namespace model
