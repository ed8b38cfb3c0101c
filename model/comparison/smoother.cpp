#include "model/comparison/smoother.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/quantile.hpp"

namespace model {
namespace {

constexpr double reach = 0.5;  // from 0.6 to 1.65 times the load
constexpr double knot_spacing = reach / 4;
// Loads this close show no slope, and count as equal.
constexpr double equal_loads = 0.03;
constexpr double bisquare_width = 4.685 / 0.6745;  // Tukey's constant, in median absolute errors
constexpr double least_scatter = 0.01;
constexpr double least_weight = 1e-6;

}  // namespace

std::vector<double> robust_weights(std::vector<double> errors) {
  for (auto& error : errors) error = std::abs(error);
  const double width = bisquare_width * std::max(base::median(errors), least_scatter);
  for (auto& error : errors) error = std::max(std::pow(std::max(1 - std::pow(error / width, 2), 0.0), 2), least_weight);
  return errors;
}

Smoother::Smoother(std::vector<double> loads, std::vector<double> weights)
    : loads_{std::move(loads)}, weights_{std::move(weights)} {}

std::vector<double> Smoother::residuals(std::vector<double> values) const {
  std::map<double, double> curve;
  const auto at_knot = [&curve, this, original = values](double knot) {
    const auto [known, is_new] = curve.try_emplace(knot);
    if (is_new) known->second = curve_at(knot * knot_spacing, original);
    return known->second;
  };
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double place = loads_[index] / knot_spacing;
    const double below = std::floor(place);
    values[index] -= std::lerp(at_knot(below), at_knot(below + 1), place - below);
  }
  return values;
}

double Smoother::curve_at(double load, const std::vector<double>& values) const {
  double weights = 0;
  double offsets = 0;
  double squares = 0;
  double sum = 0;
  double products = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double offset = loads_[index] - load;
    const double nearness = 1 - offset * offset / (reach * reach);
    if (nearness <= 0) continue;
    const double weight = weights_[index] * nearness * nearness;
    weights += weight;
    offsets += weight * offset;
    squares += weight * offset * offset;
    sum += weight * values[index];
    products += weight * offset * values[index];
  }
  const double mean_offset = offsets / weights;
  const double mean = sum / weights;
  const double spread = squares / weights - mean_offset * mean_offset;
  const double slope = (products / weights - mean_offset * mean) / (spread + equal_loads * equal_loads);
  return mean - slope * mean_offset;
}

}  // namespace model
