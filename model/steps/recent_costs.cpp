#include "model/steps/recent_costs.hpp"

#include <algorithm>
#include <cmath>

#include "model/comparison/confounders.hpp"
#include "model/steps/matched_costs.hpp"

namespace model {
namespace {

// A rule cannot weigh hosts, so it leaves out those that usually step by more.
constexpr double largest_steady_scale = 0.15;
// Caches are cold in the first hour after a reboot.
constexpr int hours_until_first_step = 1 + MatchedCosts::newest_hours;

// Steps are published one day longer than a patch is judged, because hosts do not all update them at the same time.
int oldest_day(int today, const CompareSettings& settings) {
  return today - StepWindow::around(0, {}, settings).end - 1;
}

DailyCosts costs_within(const History& history, const Span& span, const CompareSettings& settings) {
  Bins bins{span.from, daily_bin(settings)};
  for (const auto& epoch : history) {
    for (const auto& interval : epoch.intervals) {
      if (span.contains(interval.start)) bins.add(interval);
    }
  }
  auto intervals = bins.result();
  if (const auto load = choose_load({blend_of(intervals)}, settings.load)) {
    for (auto& interval : intervals) take_load(interval, *load);
  }
  return {intervals, span, settings};
}

// The days on which the host's patch level changed.
struct PatchDays {
  PatchDays(const History& history, const CompareSettings& settings) {
    const auto first_seen = [&](const Epoch& epoch) {
      return std::ranges::find_if(history, [&](const Epoch& one) { return !one.level.differs_from(epoch.level); });
    };
    std::size_t patch = history.size() - 1;
    while (patch > 0 && first_seen(history[patch]) < first_seen(history[patch - 1])) --patch;
    if (patch > 0) last = history[patch].start;

    for (std::size_t index = 1; index < history.size(); ++index) {
      const auto start = history[index].start;
      all.insert(day_of(start, settings));
      if (index > patch || history[patch].start - start >= settings.block()) others.insert(day_of(start, settings));
    }
  }

  std::optional<Date> last;  // going back to an earlier level is no patch
  std::set<int> all;
  std::set<int> others;  // without the last patch, and any that came so shortly before it that the two count as one
};

// Until the settling is over, the last few hours stand in. They are the same hours on every host.
std::optional<double> step_so_far(const std::vector<DailyCosts::Hour>& hours, const StepWindow& window, Date latest,
                                  const CompareSettings& settings) {
  const int today = day_of(latest, settings);
  const auto [by_day, newest] = MatchedCosts{hours, window, latest, settings};
  if (const auto settled = step_in(by_day, window, 1)) return std::expm1(*settled);
  if (today > window.settled || window.end <= today) return std::nullopt;
  const auto before = median_cost(by_day, window.first, window.day, StepWindow::fewest_days);
  return before && newest ? std::optional{std::expm1(*newest - *before)} : std::nullopt;
}

bool lacks_work(const DailyCosts& costs, const StepWindow& window, int today) {
  const auto after = costs.mean_of(std::min(window.settled, today), window.end);
  return lack_of_work_in(costs.mean_of(window.first, window.day), after, false).has_value();
}

std::vector<DailyCosts::Hour> at_any_load(std::vector<DailyCosts::Hour> hours) {
  for (auto& one : hours) one.load = 0;
  return hours;
}

std::optional<double> cost_now(const BlockCosts& by_day, int today, const CompareSettings& settings) {
  const auto oldest = StepWindow::around(0, {}, settings);
  const int first = by_day.begin()->first;
  const auto then = median_cost(by_day, first, std::min(first - oldest.first, today - 1), StepWindow::fewest_days);
  const auto now = median_cost(by_day, today - 1, today + 1);
  return then && now ? std::optional{std::exp(*now - *then)} : std::nullopt;
}

}  // namespace

Span recent_span(Date latest, const CompareSettings& settings) {
  const int today = day_of(latest, settings);
  return {start_of_day(StepWindow::around(oldest_day(today, settings), {}, settings).first, settings),
          start_of_day(today + 1, settings)};
}

std::vector<RecentCost> recent_costs_of(const History& history, const CompareSettings& settings) {
  const auto latest = end_of(history.back());
  const int today = day_of(latest, settings);
  const auto daily = costs_within(history, recent_span(latest, settings), settings);
  const PatchDays patches{history, settings};

  std::vector<RecentCost> costs;
  for (const auto& [series, signal] : daily.signals)
    costs.push_back({series, cost_now(signal.by_day, today, settings)});
  for (int day = oldest_day(today, settings); day <= today; ++day) {
    const bool is_patch = patches.last && day == day_of(*patches.last, settings);
    if (is_patch && latest - *patches.last < hours_until_first_step * daily_bin(settings)) continue;
    const auto window = StepWindow::around(day, is_patch ? patches.others : patches.all, settings);
    if (lacks_work(daily, window, today)) continue;

    for (auto& cost : costs) {
      const auto& [by_day, hours] = daily.signals.at(cost.series);
      const auto change = step_so_far(hours, window, latest, settings);
      if (!change) continue;
      const BlockCosts earlier{by_day.begin(), by_day.lower_bound(day)};
      const bool needs_plain = cost.series == Series::cpu && daily.load != Series::tps;
      cost.steps.push_back({start_of_day(day, settings), *change, is_patch,
                            scale_of_steps(earlier, patches.all, settings) < largest_steady_scale,
                            needs_plain ? step_so_far(at_any_load(hours), window, latest, settings) : std::nullopt});
    }
  }
  return costs;
}

}  // namespace model
