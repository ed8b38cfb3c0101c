#include "model/rollout/trend.hpp"

#include <cmath>

#include "base/quantile.hpp"
#include "model/rollout/step.hpp"

namespace model {
namespace {

using Changes = std::map<int, std::vector<double>>;

std::map<Date, double> medians_of(const Changes& daily_changes, const CompareSettings& settings) {
  std::map<Date, double> medians;
  for (const auto& [day, changes] : daily_changes)
    medians[start_of_day(day, settings)] = std::expm1(base::middle_of(changes));
  return medians;
}

}  // namespace

Trend trend_of(const std::vector<const FleetHost*>& hosts, Series series, Date first_patch,
               const CompareSettings& settings) {
  const auto window = StepWindow::around(day_of(first_patch, settings), {}, settings);
  Changes patched;
  Changes controls;
  for (const auto* host : hosts) {
    if (!host->costs.signals.contains(series)) continue;
    const auto& by_day = host->costs.signals.at(series).by_day;
    const auto before = median_cost(by_day, window.first, window.day);
    if (!before) continue;
    for (const auto& [day, cost] : by_day) (host->patch ? patched : controls)[day].push_back(cost - *before);
  }
  return {medians_of(patched, settings), medians_of(controls, settings)};
}

}  // namespace model
