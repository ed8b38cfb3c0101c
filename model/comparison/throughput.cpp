#include "model/comparison/throughput.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/quantile.hpp"

namespace model {
namespace {

constexpr double saturated_percent = 90;
constexpr double least_power = 0.2;
constexpr double least_load_range = 1.15;
constexpr double power_of_steady_load = 0.75;
constexpr double power_uncertainty = 4.0 / 3;
// These are quantiles of the bins, sorted by their load.
constexpr double lower_quartile = 0.25;
constexpr double half_way = 0.5;
constexpr double upper_quartile = 0.75;

double taken_percent(const Interval& bin) { return *bin[Series::cpu] + bin[Series::steal].value_or(0); }

struct Medians {
  double tps = 0;
  double cpu = 0;
  double taken = 0;
  double least_tps = 0;
};

// Takes the medians of the bins that lie between two quantiles of the load.
std::optional<Medians> medians_between(const Period& period, double from, double to) {
  const auto cpu = period.judged(Series::cpu);
  std::vector<std::reference_wrapper<const Interval>> bins;
  std::ranges::copy_if(period.bins, std::back_inserter(bins), [&](const Interval& bin) {
    return bin[Series::tps] > 0 && bin[Series::cpu] > 0 && bin[cpu] > 0;
  });
  if (bins.empty()) return std::nullopt;
  std::ranges::sort(bins, {}, [](const Interval& bin) { return *bin[Series::tps]; });
  const auto at = [&](double fraction) {
    return bins.begin() + std::lround(fraction * static_cast<double>(bins.size() - 1));
  };
  const auto median_of = [&](const auto& value_of) {
    std::vector<double> values;
    std::transform(at(from), at(to) + 1, std::back_inserter(values), value_of);
    return base::median(std::move(values));
  };
  return Medians{median_of([](const Interval& bin) { return *bin[Series::tps]; }),
                 median_of([&](const Interval& bin) { return *bin[cpu]; }), median_of(taken_percent),
                 *at(from)->get()[Series::tps]};
}

// The peak is the hours with the most TPS, so that a backup that takes every CPU at night does not count.
std::optional<Medians> peak_of(const Period& period) { return medians_between(period, upper_quartile, 1); }

bool is_at_limit(const Interval& bin, const Medians& peak) {
  return bin[Series::cpu] && taken_percent(bin) >= saturated_percent && bin[Series::tps] >= peak.tps / 2;
}

}  // namespace

std::optional<bool> is_saturated(const Period& period) {
  const auto peak = peak_of(period);
  return peak ? std::optional{peak->taken >= saturated_percent} : std::nullopt;
}

bool is_flat_out(const Period& period) {
  const auto all = medians_between(period, 0, 1);
  return all && all->taken >= saturated_percent && is_saturated(period) == true;
}

std::optional<Change> saturated_tps_change(const Periods& periods, const Bias& about_cost, double least_margin) {
  const auto before = peak_of(periods.before);
  const auto after = peak_of(periods.after);
  if (!before || !after || after->taken < saturated_percent) return std::nullopt;

  const bool was_saturated = before->taken >= saturated_percent;
  const auto tps_of = [&](const Interval& bin, const Period& period) -> std::optional<double> {
    const bool is_before = &period == &periods.before;
    if (is_before && !was_saturated) return bin[Series::tps] >= before->least_tps ? bin[Series::tps] : std::nullopt;
    if (!is_at_limit(bin, is_before ? *before : *after)) return std::nullopt;
    return was_saturated ? *bin[Series::tps] * 100 / taken_percent(bin) : *bin[Series::tps];
  };
  // A host that had time to spare could have done more than it did. So a fall may be deeper, and a rise says nothing.
  const Bias unused{was_saturated ? 0 : std::log(after->taken / before->taken), 0};
  const auto change = change_from(periods.shift(tps_of, false), about_cost.reversed() + unused, least_margin);
  return was_saturated || (change && change->high < 0) ? change : std::nullopt;
}

std::optional<Change> tps_change_at_same_cpu(const Period& before, const Change& cpu) {
  const auto quiet = medians_between(before, lower_quartile, half_way);
  const auto peak = peak_of(before);
  if (!quiet || !peak) return std::nullopt;
  const double range = peak->tps / quiet->tps;
  const double power =
      range < least_load_range ? power_of_steady_load : std::log(peak->cpu / quiet->cpu) / std::log(range);
  if (power < least_power) return std::nullopt;

  const auto tps_for = [&](double cpu_change, double factor) { return std::pow(1 + cpu_change, -factor / power) - 1; };
  return if_finite({tps_for(cpu.value, 1),
                    std::min(tps_for(cpu.high, power_uncertainty), tps_for(cpu.high, 1 / power_uncertainty)),
                    std::max(tps_for(cpu.low, power_uncertainty), tps_for(cpu.low, 1 / power_uncertainty))});
}

std::optional<BusyHours> busy_hours_of(const Period& period) {
  const auto busy = medians_between(period, half_way, 1);
  return busy ? std::optional{BusyHours{busy->cpu, busy->tps}} : std::nullopt;
}

}  // namespace model
