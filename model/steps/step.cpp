#include "model/steps/step.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"

namespace model {
namespace {

constexpr int nearest_days = 3;
constexpr double quantile_of_scale = 0.7;  // about one standard deviation
// A calm past promises little, so no host's scale is below this.
constexpr double least_scale = 0.02;
constexpr double scale_of_an_unknown_host = 0.05;

int days_in(Seconds length, const CompareSettings& settings) {
  return static_cast<int>(std::ceil(length / settings.block()));
}

}  // namespace

StepWindow StepWindow::around(int day, const std::set<int>& other_patches, const CompareSettings& settings) {
  const int left_out = 1 + days_in(settings.settle, settings);
  StepWindow window{day - days_in(settings.before, settings), day, day + left_out,
                    day + left_out + std::max(days_in(settings.after, settings), fewest_days)};
  const auto later = other_patches.lower_bound(day);
  if (later != other_patches.end()) window.end = std::min(window.end, *later);
  if (later != other_patches.begin()) window.first = std::max(window.first, *std::prev(later) + left_out);
  return window;
}

bool StepWindow::is_clear_of(const std::set<int>& patches) const {
  const auto next = patches.upper_bound(first - (settled - day));
  return next == patches.end() || *next >= end;
}

std::optional<double> step_in(const BlockCosts& by_day, const StepWindow& window, std::size_t fewest_days_after) {
  const auto before = median_cost(by_day, window.first, window.day, StepWindow::fewest_days);
  const auto after = median_cost(by_day, window.settled, window.end, fewest_days_after);
  if (!before || !after) return std::nullopt;
  const auto just_before = median_cost(by_day, std::max(window.first, window.day - nearest_days), window.day);
  const auto just_after = median_cost(by_day, window.settled, std::min(window.end, window.settled + nearest_days));
  return (*after + just_after.value_or(*after) - *before - just_before.value_or(*before)) / 2;
}

double scale_of_steps(const BlockCosts& by_day, const std::set<int>& patches, const CompareSettings& settings) {
  std::vector<double> steps;
  for (const auto& [day, cost] : by_day) {
    if (const auto step = step_in(by_day, StepWindow::around(day, patches, settings), StepWindow::fewest_days))
      steps.push_back(std::abs(*step));
  }
  return std::hypot(steps.empty() ? scale_of_an_unknown_host : base::quantile(std::move(steps), quantile_of_scale),
                    least_scale);
}

}  // namespace model
