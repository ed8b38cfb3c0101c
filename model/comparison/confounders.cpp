#include "model/comparison/confounders.hpp"

#include <algorithm>
#include <cmath>

#include "model/comparison/user_time.hpp"

namespace model {
namespace {

// All of these are our judgement.
constexpr double traffic_may_move = 1.5;
constexpr double major_version_may_move = 1.25;
constexpr double notable_steal_points = 1;
constexpr double notable_other_points = 5;
constexpr double notable_cpu_count = 1.01;
constexpr double notable_frequency = 1.05;
constexpr double notable_user_time = 1.05;
constexpr double notable_rows = 1.2;
constexpr double fewest_rows_per_transaction = 0.05;
constexpr double most_percent_of_others = 99;  // so that some is left for the server
constexpr double idle_percent = 1;
constexpr double system_share_when_idle = 0.3;
constexpr double most_tps_when_idle = 100;  // a large host may do real work in 1% of its CPU time
constexpr double tps_ratio_of_a_stop = 3;
constexpr double cpu_ratio_of_a_stop = 5;

using Found = std::optional<Confounder>;

bool is_beyond(const std::optional<double>& ratio, double limit) {
  return ratio && std::max(*ratio, 1 / *ratio) >= limit;
}

cause::UnusedCount unused_count(const Periods& periods) {
  using enum cause::UnusedCount::Why;
  const auto before = periods.before.mean[Series::tps];
  const auto after = periods.after.mean[Series::tps];
  if (!before || !after) return {before || after ? on_one_side : not_counted};
  return {std::min(*before, *after) < least_tps ? too_small : does_not_explain};
}

// A rise in user time may be traffic or may be the patch's cost, so the cost may be higher by all of it. A fall is
// taken for traffic as far as that is likely, or no cost would show on a host whose traffic fell.
Bias hidden_in_user_time(double step) {
  return step > 0 || -step >= std::log(traffic_may_move) ? Bias::towards(-step) : Bias{};
}

std::vector<Confounder> missing_load(const Periods& periods) {
  if (periods.has_tps() || periods.before.bins.empty() || periods.after.bins.empty()) return {};
  const auto count = unused_count(periods);
  if (!periods.load) return {{cause::NoLoadSignal{count}, Bias::either_way(std::log(traffic_may_move))}};
  const double step = user_time_step(periods);
  std::vector<Confounder> found{{cause::UserTimeAsLoad{count}, hidden_in_user_time(step)}};
  if (is_beyond(std::exp(step), notable_user_time)) found.push_back({cause::UserTimeStepped{std::expm1(step)}});
  return found;
}

// Neighbours that take our CPUs also empty our caches, so the work that does run is slowed too.
Found moved_steal(const Periods& periods) {
  const auto before = periods.before.mean[Series::steal];
  const auto after = periods.after.mean[Series::steal];
  if (!before || !after || std::abs(*after - *before) < notable_steal_points) return std::nullopt;
  const auto slowed = [](const Interval& mean) {
    const double busy = mean[Series::cpu].value_or(mean[Series::system].value_or(0));
    return std::log1p(*mean[Series::steal] / std::max(busy, 1.0));
  };
  const double shift = slowed(periods.after.mean) - slowed(periods.before.mean);
  return Confounder{cause::Steal{*before, *after}, Bias::towards(shift)};
}

Found moved_cpu_count(const Periods& periods) {
  const auto ratio = periods.ratio(Series::cpus);
  if (!is_beyond(ratio, notable_cpu_count)) return std::nullopt;
  return Confounder{cause::CpuCount{*periods.before.mean[Series::cpus], *periods.after.mean[Series::cpus]},
                    Bias::towards(-std::log(*ratio))};
}

Found moved_frequency(const Periods& periods) {
  const auto ratio = periods.ratio(Series::cycle_seconds);
  if (!is_beyond(ratio, notable_frequency)) return std::nullopt;
  return Confounder{cause::CpuFrequency{1 / *periods.before.mean[Series::cycle_seconds],
                                        1 / *periods.after.mean[Series::cycle_seconds]},
                    Bias::towards(std::log(*ratio))};
}

// At equal load where it can be: a nightly job's rows are more for each transaction when traffic falls.
std::optional<double> moved_rows(const Periods& periods, Series rows) {
  const auto each = [&](const Period& period) { return *period.mean[rows] / *period.mean[Series::tps]; };
  if (!periods.before.mean[rows] || !periods.after.mean[rows]) return std::nullopt;
  const auto [fewer, more] = std::minmax({each(periods.before), each(periods.after)});
  if (more < fewest_rows_per_transaction) return std::nullopt;
  if (const auto change = change_from(periods.shift(rows), {})) {
    return change->low > 0 || change->high < 0 ? std::optional{1 + change->value} : std::nullopt;
  }
  const double ratio = more / std::max(fewer, fewest_rows_per_transaction);
  return each(periods.after) > each(periods.before) ? ratio : 1 / ratio;
}

Found moved_mix(const Periods& periods) {
  if (!periods.has_tps()) return std::nullopt;
  Found found;
  for (const auto rows : {Series::rows_read, Series::rows_written}) {
    const auto ratio = moved_rows(periods, rows);
    if (!is_beyond(ratio, notable_rows)) continue;
    if (!found) found = {cause::QueryMix{*ratio}};
    found->bias = found->bias + Bias::towards(std::log(*ratio));
  }
  return found;
}

Found moved_version(const Periods& periods) {
  std::vector<long> versions;
  for (const auto* period : {&periods.before, &periods.after}) {
    for (const auto& bin : period->bins) {
      if (const auto version = bin[Series::postgres_version]) versions.push_back(std::lround(*version));
    }
  }
  if (versions.empty() || versions.front() == versions.back()) return std::nullopt;
  // A minor release rarely changes a cost, and often comes with the same maintenance.
  const bool is_major = versions.front() / 100 != versions.back() / 100;
  return Confounder{cause::DatabaseVersion{versions.front(), versions.back()},
                    Bias::either_way(is_major ? std::log(major_version_may_move) : 0)};
}

std::optional<cause::OtherWork> moved_others(const Periods& periods) {
  const auto others = [](const Period& period) {
    return std::clamp(period.mean[Series::cpu].value_or(0) - period.mean[Series::server_cpu].value_or(0), 0.0,
                      most_percent_of_others);
  };
  const cause::OtherWork found{{others(periods.before), others(periods.after)}};
  const bool is_notable =
      periods.before.is_by_server_cpu && std::abs(found.percent_after - found.percent_before) >= notable_other_points;
  return is_notable ? std::optional{found} : std::nullopt;
}

}  // namespace

std::optional<Confounder> lack_of_work_in(const Interval& before, const Interval& after, bool is_load_counted) {
  const auto series = before[Series::cpu] && after[Series::cpu] ? Series::cpu : Series::system;
  if (!before[series] || !after[series]) return std::nullopt;
  const auto [less_cpu, more_cpu] = std::minmax({*before[series], *after[series]});
  const auto [less_tps, more_tps] = std::minmax({before[Series::tps].value_or(0), after[Series::tps].value_or(0)});
  const cause::CpuPercents used{*before[series], *after[series]};
  if (more_cpu < idle_percent * (series == Series::cpu ? 1 : system_share_when_idle) && more_tps < most_tps_when_idle)
    return Confounder{cause::NearlyIdle{used}};
  if (is_load_counted) return std::nullopt;

  const bool tps_tells = before[Series::tps] && after[Series::tps] && less_tps < least_tps &&
                         more_tps >= tps_ratio_of_a_stop * least_tps &&
                         (before[Series::tps] > after[Series::tps]) == (before[series] > after[series]);
  if (!tps_tells && more_cpu < cpu_ratio_of_a_stop * less_cpu) return std::nullopt;
  return before[series] > after[series] ? Confounder{cause::LoadStopped{used}} : Confounder{cause::LoadStarted{used}};
}

Bias crowding_in(const Periods& periods) {
  const auto others = moved_others(periods);
  return others ? Bias::towards(std::log((100 - others->percent_before) / (100 - others->percent_after))) : Bias{};
}

std::vector<Confounder> confounders_in(const Periods& periods) {
  auto confounders = missing_load(periods);
  for (const auto find : {moved_steal, moved_cpu_count, moved_frequency, moved_mix, moved_version}) {
    if (const auto found = find(periods)) confounders.push_back(*found);
  }
  if (const auto others = moved_others(periods)) confounders.push_back({*others});
  return confounders;
}

}  // namespace model
