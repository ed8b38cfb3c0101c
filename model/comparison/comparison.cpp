#include "model/comparison/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "model/comparison/judgement.hpp"
#include "model/comparison/signals.hpp"

namespace model {
namespace {

// We judge that cold caches may add this share just after a reboot. It decays exponentially, and the settling time
// is this many time constants.
constexpr double cold_cost = 0.25;
constexpr double cold_fades = 6;

// Until twice the settling time has passed, the later half of what there is gives a first answer.
Span after_window(const Windows& windows, Date latest, const CompareSettings& settings) {
  const auto end = std::clamp(latest, windows.since.from, windows.since.to);
  const auto elapsed = end - windows.since.from;
  return {windows.since.from + std::min(settings.settle, std::max(elapsed / 2, elapsed - settings.after)), end};
}

std::vector<Confounder> confounders_of(const Comparison& comparison, const CompareSettings& settings) {
  std::vector<Confounder> confounders;
  const auto& windows = comparison.windows;
  if (comparison.after.from < windows.since.from + settings.settle) {
    const double settled = (comparison.after.from - windows.since.from) / settings.settle;
    confounders.push_back({.cause = cause::Settling{}, .bias = {cold_cost * std::exp(-cold_fades * settled), 0}});
  }
  if (windows.earlier_patch || windows.later_patch) confounders.push_back({cause::SecondPatch{}});
  return confounders;
}

}  // namespace

std::optional<double> Signal::raw_change() const {
  return before > 0 && after ? std::optional{*after / *before - 1} : std::nullopt;
}

const Signal& Comparison::signal(const SeriesKey& series) const {
  return *std::ranges::find(signals, series, &Signal::series);
}

std::optional<double> Comparison::implied_by_system() const {
  const auto& change = signal(Series::system).change;
  return change && system_share ? std::optional{change->value * *system_share} : std::nullopt;
}

const cause::UnusedCount* Comparison::unused_count() const {
  if (const auto* count = find<cause::NoLoadSignal>()) return count;
  return find<cause::UserTimeAsLoad>();
}

Comparison compare(const Intervals& intervals, const Windows& windows, Date latest, const CompareSettings& settings) {
  Comparison comparison{windows, after_window(windows, latest, settings),
                        !windows.later_patch && latest < windows.since.to - settings.bin()};
  const auto periods_with = [&](Seconds bin) {
    return Periods{{intervals, windows.before, bin}, {intervals, comparison.after, bin}, settings.block()};
  };

  auto periods = periods_with(settings.bin());
  choose_cpu_time(periods);
  periods.load = load_in(periods);
  comparison.is_by_server_cpu = periods.before.is_by_server_cpu;
  periods.are_flat_out = periods.has_tps() && is_flat_out(periods.before) && is_flat_out(periods.after);
  comparison.is_by_transaction = periods.are_flat_out;
  comparison.data_before = periods.before.mean.length;
  comparison.data_after = periods.after.mean.length;
  comparison.system_share = system_share_in(periods.before);
  comparison.wander_span = settings.before;
  comparison.is_saturated = is_saturated(periods.after);
  comparison.confounders = confounders_of(comparison, settings);
  std::ranges::copy(confounders_in(periods), std::back_inserter(comparison.confounders));
  add_workload(comparison, periods, intervals, settings);
  // Minutes after the patch are held against minutes before it, which scatter more than half hours do.
  const auto young_bin = std::max(comparison.after.length() / 2, Seconds{1});
  add_probes(comparison, young_bin < settings.bin() ? periods_with(young_bin) : periods);
  judge(comparison, settings.min_change);
  std::ranges::sort(comparison.confounders, {}, [](const Confounder& one) { return one.cause.index(); });
  return comparison;
}

}  // namespace model
