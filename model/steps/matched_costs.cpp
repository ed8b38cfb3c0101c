#include "model/steps/matched_costs.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"
#include "model/comparison/smoother.hpp"

namespace model {
namespace {

constexpr double like_load = 0.1;
constexpr int fewest_hours_of_like_load = 3;
constexpr std::size_t fewest_hours_of_a_day = 3;
constexpr std::size_t fewest_newest_hours = 2;
constexpr double weight_of_a_bystander = 1e-12;  // Smoother takes no weight of 0

using Hours = std::vector<DailyCosts::Hour>;

// Only the first `before` hours shape the curve, so that a step cannot bend it.
std::vector<double> beyond_curve(const Hours& hours, std::size_t before) {
  std::vector<double> loads;
  std::vector<double> costs;
  for (const auto& one : hours) {
    loads.push_back(one.load);
    costs.push_back(one.cost);
  }
  const auto fitted = [&](std::vector<double> weights) {
    weights.resize(hours.size(), weight_of_a_bystander);
    return Smoother{loads, std::move(weights)}.residuals(costs);
  };
  auto errors = fitted(std::vector<double>(before, 1));
  errors.resize(before);
  return fitted(robust_weights(std::move(errors)));
}

}  // namespace

MatchedCosts::MatchedCosts(const Hours& hours, const StepWindow& window, Date latest, const CompareSettings& settings) {
  const auto is_within = [&](const DailyCosts::Hour& one, int first, int end) {
    return Span{start_of_day(first, settings), start_of_day(end, settings)}.contains(one.start);
  };
  Hours matched;
  std::vector<double> known_loads;
  for (const auto& one : hours) {
    if (!is_within(one, window.first, window.day)) continue;
    matched.push_back(one);
    known_loads.push_back(one.load);
  }
  if (matched.empty()) return;
  std::ranges::sort(known_loads);
  for (const auto& one : hours) {
    const auto alike = std::ranges::upper_bound(known_loads, one.load + like_load) -
                       std::ranges::lower_bound(known_loads, one.load - like_load);
    if (is_within(one, window.day, window.end) && alike >= fewest_hours_of_like_load) matched.push_back(one);
  }

  const auto costs = beyond_curve(matched, known_loads.size());
  std::map<int, std::vector<double>> days;
  std::vector<double> newest_costs;
  const auto newest_from = latest - newest_hours * daily_bin(settings);
  for (std::size_t index = 0; index < matched.size(); ++index) {
    days[day_of(matched[index].start, settings)].push_back(costs[index]);
    if (matched[index].start >= newest_from) newest_costs.push_back(costs[index]);
  }
  for (auto& [number, of_day] : days) {
    if (of_day.size() >= fewest_hours_of_a_day) by_day[number] = base::middle_of(std::move(of_day));
  }
  if (newest_costs.size() >= fewest_newest_hours) newest = base::middle_of(std::move(newest_costs));
}

}  // namespace model
