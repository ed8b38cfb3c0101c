#include "model/comparison/periods.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"
#include "model/comparison/smoother.hpp"

namespace model {
namespace {

constexpr double least_overlap = 0.05;
// These 95% margins are our judgement of how far one boot differs from another, and one day from another.
constexpr double between_boots = 0.04;
constexpr double between_unseen_days = 0.10;
// A cost grows with the load to a power from 0 to twice this.
constexpr double usual_power = 0.75;
// If CPU time is typically this far from its median, a true load should explain part of that variation.
constexpr double varying_cpu = 0.1;
constexpr double most_left_unexplained = 0.7;
constexpr double least_user_percent = 0.5;
constexpr double most_percent_in_a_pause = 50;

// A coarse row, such as a nightly one, often starts on the very edge of a block, where a second of jitter would move it
// into the block before. So it counts from the half hour in its middle.
Seconds age_of(const Interval& bin, const Period& period) {
  return bin.start - period.span.from + std::max(bin.length - longest_bin, Seconds{}) / 2;
}

// Returns false if the values are all 0, because they then give no ratio.
bool add_points(std::vector<Point>& points, const Period& period, bool is_after, const Periods::ValueOf& value_of,
                const Series* load_series) {
  const auto first = std::ssize(points);
  const double lowest_load =
      load_series != nullptr ? least_share_of_mean_load * period.mean[*load_series].value_or(0) : 0;
  double sum = 0;
  for (const auto& bin : period.bins) {
    const auto value = value_of(bin, period);
    const double load = load_series != nullptr ? bin[*load_series].value_or(0) : 1;
    if (!value || load <= lowest_load) continue;
    points.push_back({age_of(bin, period), is_after, std::log(load), *value});
    sum += *value;
  }
  if (sum <= 0) return false;
  const double lowest = least_share_of_mean_value * sum / static_cast<double>(std::ssize(points) - first);
  std::for_each(points.begin() + first, points.end(),
                [&](Point& point) { point.value = std::log(std::max(point.value, lowest)); });
  return true;
}

double median_deviation(std::vector<double> values) {
  const double middle = base::median(values);
  for (auto& value : values) value = std::abs(value - middle);
  return base::median(std::move(values));
}

std::optional<double> cost_in(const Interval& bin, Series series, const Periods& periods) {
  const auto value = bin[periods.before.judged(series)];
  if (!value || !periods.are_flat_out || series == Series::steal || series == Series::disk_latency_ms) return value;
  return bin[Series::tps] > 0 && !periods.is_pause(bin) ? std::optional{*value / *bin[Series::tps]} : std::nullopt;
}

bool explains(Series load, Series cost, const Period& period) {
  std::vector<double> loads;
  std::vector<double> costs;
  for (const auto& bin : period.bins) {
    if (bin[load] <= 0 || bin[cost] <= 0) continue;
    loads.push_back(std::log(*bin[load]));
    costs.push_back(std::log(*bin[cost]));
  }
  const double spread = costs.empty() ? 0 : median_deviation(costs);
  if (spread < varying_cpu) return true;
  const Smoother smoother{std::move(loads), std::vector<double>(costs.size(), 1)};
  return median_deviation(smoother.residuals(costs)) < most_left_unexplained * spread;
}

}  // namespace

Intervals bins_in(const Intervals& intervals, const Span& span, Seconds length) {
  Bins bins{span.from, length};
  for (const auto& interval : intervals) {
    if (span.contains(interval.start)) bins.add(interval);
  }
  return bins.result();
}

Period::Period(const Intervals& intervals, const Span& window, Seconds bin)
    : span{window}, bins{bins_in(intervals, window, bin)}, mean{blend_of(bins)} {}

bool Periods::is_pause(const Interval& bin) const {
  const auto cpu = bin[Series::cpu];
  return are_flat_out && cpu && *cpu + bin[Series::steal].value_or(0) < most_percent_in_a_pause;
}

std::optional<double> Periods::ratio(Series series) const {
  if (before.mean[series] > 0 && after.mean[series] > 0) return *after.mean[series] / *before.mean[series];
  return std::nullopt;
}

std::optional<Shift> Periods::shift(const ValueOf& value_of, bool at_equal_load) const {
  const auto* const by = at_equal_load && load ? &*load : nullptr;
  std::vector<Point> points;
  const bool has_ratio =
      add_points(points, before, false, value_of, by) && add_points(points, after, true, value_of, by);
  return has_ratio ? shift_in(points, block) : std::nullopt;
}

std::optional<Shift> Periods::shift(Series series) const {
  const auto value_of = [&](const Interval& bin, const Period& /*period*/) { return cost_in(bin, series, *this); };
  return shift(value_of, !are_flat_out);
}

Timeline Periods::timeline(const Intervals& bins, Series series, Date origin) const {
  return {bins, [&](const Interval& bin) { return cost_in(bin, series, *this); }, are_flat_out ? std::nullopt : load,
          origin, block};
}

void choose_cpu_time(Periods& periods) {
  const auto knows_it = [](const Period& period) {
    const auto known =
        std::ranges::count_if(period.bins, [](const Interval& bin) { return bin[Series::server_cpu] > 0; });
    return 2 * known > std::ssize(period.bins);
  };
  periods.before.is_by_server_cpu = periods.after.is_by_server_cpu =
      knows_it(periods.before) && knows_it(periods.after);
  for (auto* period : {&periods.before, &periods.after}) {
    add_user_time(period->bins, period->is_by_server_cpu);
    period->mean = blend_of(period->bins);
  }
}

std::optional<Series> load_in(const Periods& periods) {
  const auto& before = periods.before;
  const auto has = [&](Series load, double least) {
    return before.mean[load] >= least && periods.after.mean[load] >= least;
  };
  const auto cost = before.judged(before.mean[Series::cpu] ? Series::cpu : Series::system);
  if (has(Series::tps, least_tps) && explains(Series::tps, cost, before)) return Series::tps;
  if (has(Series::user, least_user_percent) && explains(Series::user, before.judged(Series::system), before))
    return Series::user;
  return std::nullopt;
}

void add_user_time(Intervals& bins, bool is_by_server_cpu) {
  for (auto& bin : bins) {
    const auto all = bin[is_by_server_cpu ? Series::server_cpu : Series::cpu];
    const auto system = bin[is_by_server_cpu ? Series::server_system : Series::system];
    bin.set(Series::user, all && system ? std::optional{*all - *system} : std::nullopt);
  }
}

std::optional<double> system_share_in(const Period& period) {
  std::vector<double> shares;
  for (const auto& bin : period.bins) {
    const auto system = bin[period.judged(Series::system)];
    const auto all = bin[period.judged(Series::cpu)];
    if (system && all > 0) shares.push_back(std::min(*system / *all, 1.0));
  }
  return shares.empty() ? std::nullopt : std::optional{base::middle_of(std::move(shares))};
}

bool is_uneven(const Shift& shift) { return std::abs(shift.left_out) > std::max(between_boots, shift.margin); }

bool loads_overlap(const Shift& shift) { return shift.overlap >= least_overlap; }

std::optional<Change> change_from(const std::optional<Shift>& shift, const Bias& bias, double least_margin) {
  if (!shift || !loads_overlap(*shift)) return std::nullopt;
  const double from_load = usual_power * shift->unmatched_load;
  const double value = shift->value - from_load;
  const double scatter = std::hypot(shift->margin, between_boots, shift->is_short ? between_unseen_days : 0);
  const double margin = std::max(scatter, least_margin) + std::abs(from_load);
  const auto all = bias + shift->from_jobs + Bias::towards(is_uneven(*shift) ? -shift->left_out : 0);
  return if_finite({std::expm1(value), std::expm1(value - margin - all.up), std::expm1(value + margin + all.down)});
}

}  // namespace model
