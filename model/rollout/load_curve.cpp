#include "model/rollout/load_curve.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"

namespace model::gate {
namespace {

constexpr std::ptrdiff_t most_slices = 12;
constexpr std::ptrdiff_t fewest_in_a_slice = 24;
constexpr int backfits = 2;
// Loads this close show no slope, so their slices are joined.
constexpr double equal_loads = 0.05;
constexpr double reach_past_the_ends = 0.15;
// Where the loads were too steady to show it, a cost is taken to grow with the load to this power.
constexpr double usual_slope = 0.75;

}  // namespace

LoadCurve::LoadCurve(std::vector<Sample> samples) {
  std::ranges::sort(samples, {}, &Sample::load);
  const auto days = static_cast<std::size_t>(std::ranges::max(samples, {}, &Sample::day).day) + 1;
  std::vector<double> of_days(days);
  fit(samples, of_days);
  for (int round = 0; round < backfits; ++round) {
    std::vector<std::vector<double>> residuals(days);
    for (const auto& [load, cost, day] : samples)
      residuals[static_cast<std::size_t>(day)].push_back(cost - extended_to(load));
    for (std::size_t day = 0; day < days; ++day)
      of_days[day] = residuals[day].empty() ? 0 : base::middle_of(std::move(residuals[day]));
    fit(samples, of_days);
  }
}

LoadCurve LoadCurve::in_proportion_around(double load) {
  LoadCurve curve;
  const double reach = std::log(2.0);
  curve.knots_ = {{load - reach, load - reach}, {load + reach, load + reach}};
  return curve;
}

void LoadCurve::fit(const std::vector<Sample>& by_load, const std::vector<double>& of_days) {
  const auto count = std::ssize(by_load);
  const auto slice = std::max(count / most_slices, std::min(fewest_in_a_slice, (count + 2) / 3));
  const auto load_at = [&](std::ptrdiff_t index) { return by_load[static_cast<std::size_t>(index)].load; };
  knots_.clear();
  for (std::ptrdiff_t from = 0, to = 0; from < count; from = to) {
    // The outer slices are thinner, so that the curve reaches the peak and the trough.
    const auto left = count - from;
    to = from + (from == 0 || (left > slice / 2 && left <= slice * 3 / 2) ? (std::min(slice, left) + 1) / 2 : slice);
    while (to < count && (load_at(to) - load_at(from) < equal_loads || count - to < slice / 4)) ++to;
    to = std::min(to, count);
    std::vector<double> costs;
    for (auto sample = by_load.begin() + from; sample != by_load.begin() + to; ++sample)
      costs.push_back(sample->cost - of_days[static_cast<std::size_t>(sample->day)]);
    knots_.push_back({load_at((from + to) / 2), base::middle_of(std::move(costs))});
  }
  const double run = knots_.back().load - knots_.front().load;
  const double rise = knots_.back().cost - knots_.front().cost;
  outer_slope_ = (rise * run + usual_slope * equal_loads * equal_loads) / (run * run + equal_loads * equal_loads);
}

double LoadCurve::extended_to(double load) const {
  const auto above = std::ranges::upper_bound(knots_, load, {}, &Sample::load);
  if (above == knots_.begin() || above == knots_.end()) {
    const auto& end = above == knots_.begin() ? knots_.front() : knots_.back();
    return end.cost + outer_slope_ * (load - end.load);
  }
  const auto& below = *(above - 1);
  return std::lerp(below.cost, above->cost, (load - below.load) / (above->load - below.load));
}

std::optional<double> LoadCurve::cost_at(double load) const {
  if (load < knots_.front().load - reach_past_the_ends || load > knots_.back().load + reach_past_the_ends)
    return std::nullopt;
  return extended_to(load);
}

}  // namespace model::gate
