#include "model/rollout/daily_costs.hpp"

#include <cmath>

#include "model/comparison/throughput.hpp"

namespace model {
namespace {

constexpr double most_bins_in_a_day = 24;

}  // namespace

int day_of(Date date, const CompareSettings& settings) {
  return static_cast<int>(std::floor(date.time_since_epoch() / settings.block()));
}

Date start_of_day(int day, const CompareSettings& settings) { return Date{day * settings.block()}; }

Seconds daily_bin(const CompareSettings& settings) {
  return std::max(settings.bin(), settings.block() / most_bins_in_a_day);
}

DailyCosts::DailyCosts(const Intervals& intervals, const Span& span, const CompareSettings& settings) {
  const Period whole{intervals, span, daily_bin(settings)};
  Periods periods{whole, whole, settings.block()};
  choose_cpu_time(periods);
  load = periods.load = load_in(periods);
  periods.are_flat_out = periods.has_tps() && is_flat_out(whole);

  const auto& bins = periods.before.bins;
  for (const auto series : {Series::system, Series::cpu}) {
    const auto timeline = periods.timeline(bins, series, Date{});
    if (auto by_day = timeline.block_costs(); !by_day.empty()) signals[series] = {std::move(by_day), timeline.newest()};
  }
  Bins days{Date{}, settings.block()};
  for (const auto& bin : bins) days.add(bin);
  for (auto& mean : days.result()) means.emplace(day_of(mean.start, settings), std::move(mean));
}

Interval DailyCosts::mean_of(int first, int end) const {
  Blend blend;
  for (auto day = means.lower_bound(first); day != means.end() && day->first < end; ++day) blend.add(day->second);
  return blend.result();
}

}  // namespace model
