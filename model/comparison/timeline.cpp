#include "model/comparison/timeline.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"
#include "model/comparison/smoother.hpp"

namespace model {
namespace {

constexpr int curve_fits = 3;
constexpr double least_share_of_block = 1.0 / 8;

template <typename Samples>
std::optional<double> median_of_first(Seconds length, Samples sample, Samples end) {
  std::vector<double> costs;
  for (Seconds data{}; sample != end && data < length; ++sample) {
    costs.push_back(sample->cost);
    data += sample->length;
  }
  return costs.empty() ? std::nullopt : std::optional{base::middle_of(std::move(costs))};
}

}  // namespace

std::optional<double> median_cost(const BlockCosts& by_block, int first, int end, std::size_t fewest) {
  std::vector<double> values;
  for (auto block = by_block.lower_bound(first); block != by_block.end() && block->first < end; ++block)
    values.push_back(block->second);
  if (values.empty() || values.size() < fewest) return std::nullopt;
  return base::middle_of(std::move(values));
}

Timeline::Timeline(const Intervals& bins, const ValueOf& value_of, std::optional<Series> load, Date origin,
                   Seconds block)
    : block_{block} {
  double load_sum = 0;
  for (const auto& bin : bins) load_sum += load ? bin[*load].value_or(0) : 0;
  const double lowest_load =
      least_share_of_mean_load * load_sum / static_cast<double>(std::max<std::size_t>(bins.size(), 1));

  std::vector<double> loads;
  double sum = 0;
  for (const auto& bin : bins) {
    const auto value = value_of(bin);
    if (!value || (load && bin[*load].value_or(0) <= lowest_load)) continue;
    samples_.push_back({bin.start, bin.length, static_cast<int>(std::floor((bin.start - origin) / block)), *value});
    if (load) loads.push_back(std::log(*bin[*load]));
    sum += *value;
  }
  if (sum <= 0) {
    samples_.clear();
    return;
  }
  const double lowest = least_share_of_mean_value * sum / static_cast<double>(samples_.size());
  for (auto& sample : samples_) sample.cost = std::log(std::max(sample.cost, lowest));
  if (load) take_off_curve(loads);
}

// The curve comes from how the cost follows the load within each block, so a step between blocks does not bend it.
void Timeline::take_off_curve(const std::vector<double>& loads) {
  const auto measured = samples_;
  std::vector<double> weights(samples_.size(), 1);
  for (int fit = 0; fit < curve_fits; ++fit) {
    const auto by_block = medians({});
    std::vector<double> within;
    std::vector<double> errors;
    for (std::size_t index = 0; index < samples_.size(); ++index) {
      const double of_block = by_block.at(samples_[index].block);
      within.push_back(measured[index].cost - of_block);
      errors.push_back(samples_[index].cost - of_block);
    }
    if (fit > 0) weights = robust_weights(std::move(errors));
    const auto residuals = Smoother{loads, weights}.residuals(within);
    for (std::size_t index = 0; index < samples_.size(); ++index)
      samples_[index].cost = measured[index].cost - within[index] + residuals[index];
  }
}

BlockCosts Timeline::medians(Seconds least_data) const {
  std::map<int, std::pair<Seconds, std::vector<double>>> blocks;
  for (const auto& sample : samples_) {
    auto& [data, costs] = blocks[sample.block];
    data += sample.length;
    costs.push_back(sample.cost);
  }
  BlockCosts by_block;
  for (auto& [block, found] : blocks) {
    if (found.first >= least_data) by_block[block] = base::middle_of(std::move(found.second));
  }
  return by_block;
}

BlockCosts Timeline::block_costs() const { return medians(least_share_of_block * block_); }

std::optional<double> Timeline::step_over(const Span& gap, Seconds length) const {
  const auto at = [&](Date date) { return std::ranges::lower_bound(samples_, date, {}, &Sample::start); };
  const auto before = median_of_first(length, std::make_reverse_iterator(at(gap.from)), samples_.rend());
  const auto after = median_of_first(length, at(gap.to), samples_.end());
  return before && after ? std::optional{*after - *before} : std::nullopt;
}

}  // namespace model
