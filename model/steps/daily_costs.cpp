#include "model/steps/daily_costs.hpp"

#include <cmath>

#include "model/comparison/throughput.hpp"

namespace model {
namespace {

constexpr double most_bins_in_a_day = 24;

std::vector<DailyCosts::Hour> hours_of(const Periods& periods, Series series) {
  std::vector<DailyCosts::Hour> hours;
  for (const auto& bin : periods.before.bins) {
    const double cost = bin[periods.before.judged(series)].value_or(0);
    const double load = bin[periods.has_tps() ? Series::tps : Series::user].value_or(0);
    if (cost <= 0 || load <= 0 || periods.is_pause(bin)) continue;
    // Flat out, the work done is the outcome and not the demand, so the cost is that of one transaction.
    const double divisor = periods.are_flat_out ? load : 1;
    hours.push_back({bin.start, std::log(load / divisor), std::log(cost / divisor)});
  }
  return hours;
}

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
    auto by_day = periods.timeline(bins, series, Date{}).block_costs();
    if (!by_day.empty()) signals[series] = {std::move(by_day), hours_of(periods, series)};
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
