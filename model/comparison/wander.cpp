#include "model/comparison/wander.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/quantile.hpp"

namespace model {
namespace {

constexpr std::size_t fewest_pairs_of_weeks = 8;  // a day apart, so they span three weeks
constexpr double least_share_at_reboot = 0.5;
constexpr double usual_days = 0.9;

// So many blocks on each side of the reboot, and how far short of the change their step may fall by chance alone.
// These were chosen on half of the real servers that docs/accuracy.md names, and on simulated ones.
struct Look {
  double blocks;
  double shortfall;
};
constexpr std::array looks{Look{0.5, 0.14}, Look{1, 0.09}, Look{3, 0.08}};

int block_of(Date date, const Windows& windows, const CompareSettings& settings) {
  return static_cast<int>(std::floor((date - windows.since.from) / settings.block()));
}

double distance_from_median(const std::vector<double>& values) {
  const double middle = base::middle_of(values);
  double sum = 0;
  for (const double value : values) sum += std::abs(value - middle);
  return sum;
}

// Nothing where a straight line fits the costs better than a step on any one day.
std::optional<int> block_of_best_step(const BlockCosts& by_block) {
  std::vector<double> values;
  for (const auto& [block, cost] : by_block) values.push_back(cost);
  if (values.size() < 4) return std::nullopt;

  const auto half = by_block.begin()->first + (by_block.rbegin()->first - by_block.begin()->first + 1) / 2;
  const double slope = (*median_cost(by_block, half, by_block.rbegin()->first + 1) -
                        *median_cost(by_block, by_block.begin()->first, half)) /
                       (half - by_block.begin()->first);
  std::vector<double> off_line;
  for (const auto& [block, cost] : by_block) off_line.push_back(cost - slope * block);

  double least = distance_from_median(off_line);
  std::optional<int> best;
  for (auto cut = values.begin() + 1; cut != values.end(); ++cut) {
    const double distance = distance_from_median({values.begin(), cut}) + distance_from_median({cut, values.end()});
    if (distance >= least) continue;
    least = distance;
    best = std::next(by_block.begin(), cut - values.begin())->first;
  }
  return best;
}

double daily_scatter(const BlockCosts& by_block) {
  std::vector<double> steps{0};
  for (auto block = by_block.begin(); block != by_block.end() && block->first < -1; ++block) {
    if (by_block.contains(block->first + 1)) steps.push_back(std::abs(std::next(block)->second - block->second));
  }
  return base::quantile(std::move(steps), usual_days);
}

}  // namespace

std::optional<double> weekly_wander(const Timeline& timeline, const Windows& windows, const CompareSettings& settings) {
  const auto by_block = timeline.block_costs();
  const auto week = static_cast<int>(std::lround(settings.before / settings.block()));
  const auto fewest = static_cast<std::size_t>(week + 1) / 2;
  const int first = by_block.empty() ? 0 : by_block.begin()->first;
  std::vector<double> moves;
  for (int middle = block_of(windows.before.to, windows, settings) - week; middle - week >= first; --middle) {
    const bool has_patch = std::ranges::any_of(windows.earlier_patches, [&](Date patch) {
      const int block = block_of(patch, windows, settings);
      return block >= middle - week && block < middle + week;
    });
    const auto before = median_cost(by_block, middle - week, middle, fewest);
    const auto after = median_cost(by_block, middle, middle + week, fewest);
    if (!has_patch && before && after) moves.push_back(std::abs(*after - *before));
  }
  return moves.size() < fewest_pairs_of_weeks ? std::nullopt : std::optional{base::middle_of(std::move(moves))};
}

std::optional<MissingStep> missing_step(double change, const Timeline& timeline, const Windows& windows,
                                        const CompareSettings& settings) {
  const Span reboot{windows.before.to, windows.since.from + windows.time_unknown_for};
  std::optional<double> least;
  for (const auto& [blocks, shortfall] : looks) {
    const auto step = timeline.step_over(reboot, blocks * settings.block());
    if (!step || *step / change >= least_share_at_reboot || std::abs(change - *step) <= shortfall) continue;
    if (!least || *step / change < *least / change) least = step;
  }
  if (!least) return std::nullopt;

  auto by_block = timeline.block_costs();
  MissingStep missing{*least, std::max(daily_scatter(by_block), looks.front().shortfall)};
  by_block.erase(by_block.begin(), by_block.lower_bound(block_of(windows.before.from, windows, settings)));
  if (const auto block = block_of_best_step(by_block); block && *block != 0)
    missing.came_at = windows.since.from + *block * settings.block();
  return missing;
}

}  // namespace model
