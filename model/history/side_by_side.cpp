#include "model/history/side_by_side.hpp"

#include <algorithm>

namespace model {
namespace {

// Each value is weighted by its time, because older intervals are longer.
std::optional<double> median_over_time(std::vector<std::pair<double, Seconds>> values) {
  std::ranges::sort(values);
  Seconds left{};
  for (const auto& [value, length] : values) left += length / 2;
  for (const auto& [value, length] : values) {
    if ((left -= length) <= Seconds{}) return value;
  }
  return std::nullopt;
}

bool has_transactions(const Interval& interval) { return interval[Series::tps] >= least_tps; }

std::optional<Estimate> overhead_over(const Intervals& intervals) {
  Estimate paid;
  double busy = 0;
  for (const auto& one : intervals) {
    using enum Series;
    if (!one[cpu] || !one[overhead] || !one[overhead_low] || !one[overhead_high]) continue;
    paid = paid + Estimate{*one[overhead], *one[overhead_low], *one[overhead_high]} * one.length.count();
    busy += *one[cpu] * one.length.count();
  }
  return busy > 0 ? std::optional{at_most(paid * (1 / busy), 1)} : std::nullopt;
}

}  // namespace

std::optional<double> EpochFigures::ratio_to(const EpochFigures& baseline, const SeriesKey& series) const {
  const bool in_cycles =
      series.follows_clock() && medians[Series::cycle_seconds] && baseline.medians[Series::cycle_seconds];
  const auto ours = value_in(medians, series, in_cycles);
  const auto theirs = value_in(baseline.medians, series, in_cycles);
  return ours && theirs > 0 ? std::optional{*ours / *theirs} : std::nullopt;
}

EpochFigures figures_of(const Epoch& epoch) {
  EpochFigures figures{.overhead = overhead_over(epoch.intervals)};
  for (const auto& interval : epoch.intervals) figures.recorded += interval.length;
  // A benchmark may fill only a few minutes of its boot.
  const bool was_loaded = std::ranges::any_of(epoch.intervals, has_transactions);
  const auto take_median = [&](const SeriesKey& series) {
    const bool takes_all = !was_loaded || series.is_probe() || series == Series::cycle_seconds;
    std::vector<std::pair<double, Seconds>> values;
    for (const auto& interval : epoch.intervals) {
      const auto value = interval[series];
      if (value && (takes_all || has_transactions(interval))) values.emplace_back(*value, interval.length);
    }
    figures.medians.set(series, median_over_time(std::move(values)));
  };
  probe::Names probes;
  add_probe_names(probes, blend_of(epoch.intervals));
  std::ranges::for_each(base::all_of<Series>(), take_median);
  std::ranges::for_each(probes, take_median);
  return figures;
}

Intervals mean_of_each(const History& history) {
  Intervals means;
  for (const auto& epoch : history) means.push_back(blend_of(epoch.intervals));
  return means;
}

std::optional<Load> take_common_load(History& history, const std::optional<LoadChoice>& choice) {
  auto load = choose_load(mean_of_each(history), choice);
  if (!load) return load;
  for (auto& epoch : history) {
    for (auto& interval : epoch.intervals) take_load(interval, *load);
  }
  return load;
}

}  // namespace model
