#include "model/comparison/signals.hpp"
#include "model/comparison/wander.hpp"

namespace model {
namespace {

constexpr std::size_t fewest_bins_after = 3;
// The interval is at least this many times the host's usual move from one week to the next.
constexpr double wanders_covered = 2;
constexpr double like_loads = 0.1;

// While the host settles, there are too few hours to say that some of them differ from the rest.
void name_if_uneven(Comparison& comparison, const Shift& shift, const Change& change) {
  if (!is_uneven(shift) || comparison.has<cause::UnevenChange>() || comparison.has<cause::Settling>()) return;
  const double in_all_hours = (1 + change.value) * std::exp(shift.left_out) - 1;
  comparison.confounders.push_back({cause::UnevenChange{change.value, in_all_hours}});
}

// Windows of a few hours each see a part of the day's loads, so the load's effect would pass for wander between them.
// Before a benchmark they also hold other work.
void drop_earlier_other_loads(Intervals& bins, const Periods& periods) {
  if (!periods.load) return;
  const auto load = *periods.load;
  const double usual = periods.before.mean[load].value();
  std::erase_if(bins, [&](const Interval& bin) {
    return bin.start < periods.before.span.from && std::abs(bin[load].value_or(0) / usual - 1) > like_loads;
  });
}

class WorkloadSignals {
 public:
  WorkloadSignals(Comparison& comparison, const Periods& periods, const Intervals& intervals,
                  const CompareSettings& settings)
      : comparison_{comparison}, periods_{periods}, settings_{settings} {
    const auto& windows = comparison.windows;
    for (const auto& span : {windows.earlier, windows.before, Span{windows.since.from, comparison.after.to}})
      std::ranges::move(bins_in(intervals, span, settings.bin()), std::back_inserter(all_bins_));
    add_user_time(all_bins_, periods.before.is_by_server_cpu);
    if (settings.before < std::chrono::days{1}) drop_earlier_other_loads(all_bins_, periods);
  }

  void add_signals() {
    const auto lack_of_work = lack_of_work_in(periods_.before.mean, periods_.after.mean, periods_.has_tps());
    for (const auto series : workload_signals) {
      auto& signal = comparison_.signals.emplace_back(means_of(series, periods_));
      if (lack_of_work || periods_.after.bins.size() < fewest_bins_after) continue;
      series == Series::tps ? add_tps_change(signal) : add_change(signal);
    }
    auto& confounders = comparison_.confounders;
    if (lack_of_work && periods_.after.bins.size() >= fewest_bins_after) {
      std::erase_if(confounders, [](const Confounder& one) {
        return one.is<cause::NoLoadSignal>() || one.is<cause::UserTimeAsLoad>() || one.is<cause::UserTimeStepped>();
      });
      confounders.push_back(*lack_of_work);
      return;
    }
    const bool has_only_tps =
        periods_.has_tps() && std::ranges::count_if(comparison_.signals, &Signal::was_measured) == 1;
    if (!has_enough_ && !has_only_tps) confounders.push_back({cause::TooLittleData{}});
    if (const auto load = periods_.load; load && !overlaps_)
      confounders.push_back({cause::LoadsDoNotOverlap{*periods_.before.mean[*load], *periods_.after.mean[*load]}});
  }

 private:
  // Earlier weeks show how far traffic moves a host whose load is unknown, which is otherwise a guess.
  [[nodiscard]] Bias bias(bool knows_wander) const {
    Bias sum;
    for (const auto& one : comparison_.confounders) {
      if (!knows_wander || !one.is<cause::NoLoadSignal>()) sum = sum + one.bias;
    }
    return sum;
  }

  template <typename Kind>
  void add_once(const Kind& kind) {
    if (!comparison_.has<Kind>()) comparison_.confounders.push_back({kind});
  }

  void add_change(Signal& signal) {
    const auto series = *signal.series.series();
    const auto shift = periods_.shift(series);
    if (!shift) return;
    has_enough_ = has_enough_ || !shift->is_short;
    const auto judged = means_of(periods_.before.judged(series), periods_);
    const auto coarse = from_resolution(base::row_of(series).resolution, judged.before, judged.after);
    if (!signal.series.decides()) {
      signal.change = change_from(shift, series == Series::steal ? coarse : coarse + bias(false));
      return;
    }

    overlaps_ = overlaps_ && loads_overlap(*shift);
    const auto timeline = periods_.timeline(all_bins_, series, comparison_.windows.since.from);
    const auto wander = weekly_wander(timeline, comparison_.windows, settings_);
    if (wander) signal.wander = std::expm1(*wander);
    const auto doubt = coarse + bias(wander.has_value());
    signal.change = change_from(shift, doubt, wanders_covered * wander.value_or(0));
    if (!signal.change) return;
    if (signal.change->high > change_from(shift, doubt)->high) add_once(cause::Wander{});
    name_if_uneven(comparison_, *shift, *signal.change);
    doubt_if_erratic(*signal.change, change_from(shift, {}).value_or(*signal.change));
    require_step(*signal.change, timeline);
  }

  // Days that scatter this widely are those of work that comes and goes in long spells. Two weeks show too few of them.
  void doubt_if_erratic(Change& change, const Change& by_scatter_alone) {
    if (by_scatter_alone.width() <= widest_telling_range || (change.low <= 0 && change.high >= 0)) return;
    std::tie(change.low, change.high) = std::pair{std::min(change.low, 0.0), std::max(change.high, 0.0)};
    add_once(cause::Erratic{});
  }

  // A change that did not show at the reboot may have another cause. So the interval is widened to include the step
  // that did show there.
  void require_step(Change& change, const Timeline& timeline) {
    if (change.low <= 0 && change.high >= 0) return;
    const auto missing = missing_step(std::log1p(change.value), timeline, comparison_.windows, settings_);
    if (!missing) return;
    if (change.value > 0) change.low = std::min(change.low, std::expm1(missing->at_reboot - missing->scatter));
    if (change.value < 0) change.high = std::max(change.high, std::expm1(missing->at_reboot + missing->scatter));
    if (comparison_.has<cause::OtherStep>() || comparison_.has<cause::Drift>()) return;
    const double at_reboot = std::expm1(missing->at_reboot);
    missing->came_at ? add_once(cause::OtherStep{at_reboot, *missing->came_at}) : add_once(cause::Drift{at_reboot});
  }

  // Call this once the change in CPU time is known. The headroom rests on that, unless the host is saturated.
  void add_tps_change(Signal& signal) {
    if (!periods_.has_tps()) return;
    const auto& cpu = comparison_.signal(Series::cpu);
    signal.change = saturated_tps_change(periods_, bias(false) + crowding_in(periods_),
                                         wanders_covered * std::log1p(cpu.wander.value_or(0)));
    comparison_.tps_decides = signal.change.has_value();
    if (signal.change) {
      const auto tps_in = [&](const Interval& bin) { return periods_.is_pause(bin) ? std::nullopt : bin[Series::tps]; };
      require_step(*signal.change,
                   Timeline{all_bins_, tps_in, std::nullopt, comparison_.windows.since.from, periods_.block});
    } else if (cpu.change) {
      signal.change = tps_change_at_same_cpu(periods_.before, *cpu.change);
    }
    if (signal.change) comparison_.busy_hours = busy_hours_of(periods_.before);
  }

  Comparison& comparison_;
  const Periods& periods_;
  const CompareSettings& settings_;
  Intervals all_bins_;  // from the earlier weeks to the end, settling included
  bool has_enough_ = false;
  bool overlaps_ = true;
};

}  // namespace

void add_workload(Comparison& comparison, const Periods& periods, const Intervals& intervals,
                  const CompareSettings& settings) {
  WorkloadSignals{comparison, periods, intervals, settings}.add_signals();
}

}  // namespace model
