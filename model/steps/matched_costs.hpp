#pragma once

#include "model/steps/step.hpp"

namespace model {

// What each hour around a step cost, beyond what its load cost before the step. An hour is left out if the days before
// had no such load, as traffic would then pass for cost.
struct MatchedCosts {
  static constexpr int newest_hours = 3;

  MatchedCosts(const std::vector<DailyCosts::Hour>& hours, const StepWindow& window, Date latest,
               const CompareSettings& settings);

  BlockCosts by_day;
  std::optional<double> newest;  // the median of the hours that began in the last `newest_hours`
};

}  // namespace model
