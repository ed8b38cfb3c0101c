#include "model/comparison/shift.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/comparison/smoother.hpp"
#include "model/comparison/student.hpp"

namespace model {
namespace {

constexpr std::ptrdiff_t fewest_before = 5;
constexpr std::size_t fewest_blocks = 4;
constexpr int refits = 4;
constexpr double least_information = 1e-12;
constexpr double fewest_block_lengths_before = 2.5;

// What the load does not explain of a point's side and of its value.
struct Fit {
  std::vector<double> weights;
  std::vector<double> sides;
  std::vector<double> errors;
  double information = 0;
  double shift = 0;
};

double weighted_dot(const std::vector<double>& weights, const std::vector<double>& one,
                    const std::vector<double>& other) {
  double sum = 0;
  for (std::size_t index = 0; index < weights.size(); ++index) sum += weights[index] * one[index] * other[index];
  return sum;
}

template <typename Field>
std::vector<double> column_of(const std::vector<Point>& points, Field Point::*field) {
  std::vector<double> column;
  column.reserve(points.size());
  for (const auto& point : points) column.push_back(static_cast<double>(point.*field));
  return column;
}

// Speckman's estimator for a partly linear model: value = curve(load) + shift * is_after.
Fit fit_with(const std::vector<Point>& points, std::vector<double> weights) {
  const Smoother smoother{column_of(points, &Point::load), weights};
  Fit fit{std::move(weights), smoother.residuals(column_of(points, &Point::is_after)),
          smoother.residuals(column_of(points, &Point::value))};
  fit.information = std::max(weighted_dot(fit.weights, fit.sides, fit.sides), least_information);
  fit.shift = weighted_dot(fit.weights, fit.sides, fit.errors) / fit.information;
  for (std::size_t index = 0; index < points.size(); ++index) fit.errors[index] -= fit.shift * fit.sides[index];
  return fit;
}

struct BlockSums {
  double weight = 0;
  double error = 0;
  double leverage = 0;   // how far the shift moves if all of the block is off by 1
  double influence = 0;  // how far the block's errors did move it
};

std::map<std::pair<bool, double>, BlockSums> blocks_of(const std::vector<Point>& points, const Fit& fit,
                                                       Seconds length) {
  std::map<std::pair<bool, double>, BlockSums> blocks;
  for (std::size_t index = 0; index < points.size(); ++index) {
    auto& sums = blocks[{points[index].is_after, std::floor(points[index].age / length)}];
    const double leverage = fit.weights[index] * fit.sides[index] / fit.information;
    sums.weight += fit.weights[index];
    sums.error += fit.weights[index] * fit.errors[index];
    sums.leverage += leverage;
    sums.influence += leverage * fit.errors[index];
  }
  return blocks;
}

double for_two_means(std::size_t blocks) { return static_cast<double>(blocks) / static_cast<double>(blocks - 2); }

double variance_of_block_means(const std::vector<Point>& points, const Fit& fit, Seconds length) {
  const auto blocks = blocks_of(points, fit, length);
  double squares = 0;
  double weight = 0;
  for (const auto& [place, sums] : blocks) {
    squares += sums.error * sums.error / sums.weight;
    weight += sums.weight;
  }
  return squares / weight * for_two_means(blocks.size());
}

struct Side {
  std::ptrdiff_t count = 0;
  Seconds first = Seconds::max();
  Seconds last = Seconds::min();
  double weight = 0;

  [[nodiscard]] Seconds span() const { return last - first; }
};

Side side_of(const std::vector<Point>& points, const std::vector<double>& weights, bool is_after) {
  Side side;
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (points[index].is_after != is_after) continue;
    side = {side.count + 1, std::min(side.first, points[index].age), std::max(side.last, points[index].age),
            side.weight + weights[index]};
  }
  return side;
}

// The highest and the lowest mean error of `count` points in a row before the patch, with no point left out.
Bias furthest_stretches(const std::vector<Point>& points, const Fit& fit, std::size_t count) {
  std::vector<double> sums{0};
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (!points[index].is_after) sums.push_back(sums.back() + fit.errors[index]);
  }
  Bias furthest;
  for (auto end = count; end < sums.size(); ++end) {
    const double mean = (sums[end] - sums[end - count]) / static_cast<double>(count);
    furthest = {std::max(furthest.up, mean), std::max(furthest.down, -mean)};
  }
  return furthest;
}

}  // namespace

std::optional<Shift> shift_in(const std::vector<Point>& points, Seconds block) {
  const auto count_after = std::ranges::count(points, true, &Point::is_after);
  if (count_after == 0 || std::ssize(points) - count_after < fewest_before) return std::nullopt;

  auto fit = fit_with(points, std::vector<double>(points.size(), 1));
  const double plain_shift = fit.shift;
  for (int refit = 0; refit < refits; ++refit) fit = fit_with(points, robust_weights(fit.errors));

  const auto before = side_of(points, fit.weights, false);
  const auto after = side_of(points, fit.weights, true);
  const auto length = std::min(block, before.span() / fewest_block_lengths_before);
  if (length <= Seconds{}) return std::nullopt;
  const auto blocks = blocks_of(points, fit, length);
  if (blocks.size() < fewest_blocks) return std::nullopt;

  // A few hours after the patch scatter as much as any few hours before it, which is more than whole days do.
  const auto piece = std::clamp(after.span(), before.span() / static_cast<double>(2 * before.count), before.span());
  const double block_variance = variance_of_block_means(points, fit, std::min(piece, length));
  // The larger of two variances counts. The pooled one holds where one side has few blocks, and the sandwich
  // estimator where few points carry the overlap.
  double pooled = 0;
  double sandwich = 0;
  for (const auto& [place, sums] : blocks) {
    pooled += block_variance * sums.leverage * sums.leverage;
    sandwich += sums.influence * sums.influence * for_two_means(blocks.size());
  }

  const double margin = student_t(static_cast<double>(blocks.size() - 2)) * std::sqrt(std::max(pooled, sandwich));
  const auto jobs =
      after.span() < block ? furthest_stretches(points, fit, static_cast<std::size_t>(after.count)) : Bias{};

  const auto loads = column_of(points, &Point::load);
  const auto unexplained_loads = Smoother{loads, fit.weights}.residuals(loads);
  return Shift{.value = fit.shift,
               .margin = margin,
               .overlap = fit.information * (1 / before.weight + 1 / after.weight),
               .unmatched_load = weighted_dot(fit.weights, fit.sides, unexplained_loads) / fit.information,
               .is_short = length < block,
               .left_out = plain_shift - fit.shift,
               .from_jobs = {std::max(jobs.up - margin, 0.0), std::max(jobs.down - margin, 0.0)}};
}

}  // namespace model
