#pragma once

#include <string>
#include <vector>

#include "model/comparison/input.hpp"
#include "model/comparison/windows.hpp"
#include "model/history/epoch.hpp"
#include "model/kernel_time/causes.hpp"

namespace model {

// What a source has around one patch, whether that is the history, a CSV file or Prometheus.
struct Evidence {
  Windows windows;
  std::vector<std::string> changes;  // none where the source does not know them
  Intervals intervals;
  Date latest;
  Input input;
  std::optional<LevelChange> level_change;  // only a history has it, and profiles of the kernel

  // The history must have its dates in order. Without `patched_at` it is the last patch; nothing if there is none.
  static std::optional<Evidence> from(History epochs, std::optional<Date> patched_at, const CompareSettings& settings);
};

}  // namespace model
