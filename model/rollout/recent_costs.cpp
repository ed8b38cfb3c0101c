#include "model/rollout/recent_costs.hpp"

#include <cmath>

#include "model/comparison/confounders.hpp"
#include "model/rollout/step.hpp"

namespace model {
namespace {

// A rule cannot weigh hosts, so it leaves out those that usually step by more.
constexpr double largest_steady_scale = 0.15;

// Steps are published one day longer than a patch is judged, because hosts do not all update them at the same time.
int oldest_day(int today, const CompareSettings& settings) {
  return today - StepWindow::around(0, {}, settings).end - 1;
}

struct FleetHost {
  History epochs;
  std::optional<std::size_t> patch;
  DailyCosts costs;

  [[nodiscard]] std::optional<Date> patched_at() const;
  [[nodiscard]] std::set<int> patch_days(const CompareSettings& settings) const;
  [[nodiscard]] std::set<int> other_patch_days(const CompareSettings& settings) const;
};

bool is_rollback(const History& epochs, std::size_t index) {
  const auto first_seen = [&](const Epoch& epoch) {
    return std::ranges::find_if(epochs, [&](const Epoch& one) { return !one.level.differs_from(epoch.level); });
  };
  return first_seen(epochs[index]) < first_seen(epochs[index - 1]);
}

std::optional<std::size_t> last_patch(const History& epochs) {
  for (auto index = epochs.size(); index > 1; --index) {
    if (!is_rollback(epochs, index - 1)) return index - 1;
  }
  return std::nullopt;
}

std::optional<Date> FleetHost::patched_at() const { return patch ? std::optional{epochs[*patch].start} : std::nullopt; }

std::set<int> FleetHost::patch_days(const CompareSettings& settings) const {
  std::set<int> days;
  for (std::size_t index = 1; index < epochs.size(); ++index) days.insert(day_of(epochs[index].start, settings));
  return days;
}

std::set<int> FleetHost::other_patch_days(const CompareSettings& settings) const {
  std::set<int> days;
  for (std::size_t index = 1; index < epochs.size(); ++index) {
    const auto start = epochs[index].start;
    if (!patch || index > *patch || *patched_at() - start >= settings.block()) days.insert(day_of(start, settings));
  }
  return days;
}

FleetHost host_of(const History& history, const Span& span, const CompareSettings& settings) {
  Bins bins{span.from, daily_bin(settings)};
  History epochs;
  for (const auto& epoch : history) {
    epochs.push_back({epoch.start, epoch.level, epoch.floor});
    for (const auto& interval : epoch.intervals) {
      if (span.contains(interval.start)) bins.add(interval);
    }
  }
  auto intervals = bins.result();
  if (const auto load = choose_load({blend_of(intervals)}, settings.load)) {
    for (auto& interval : intervals) take_load(interval, *load);
  }
  FleetHost host{.epochs = std::move(epochs), .costs = {intervals, span, settings}};
  host.patch = last_patch(host.epochs);
  return host;
}

// Until the settling is over, the last few hours stand in, as they do in the patched host's own first verdict.
std::optional<double> step_so_far(const DailyCosts& costs, Series series, const StepWindow& window, int today) {
  const auto& [by_day, newest] = costs.signals.at(series);
  const auto after = costs.mean_of(std::min(window.settled, today), window.end);
  if (lack_of_work_in(costs.mean_of(window.first, window.day), after, false)) return std::nullopt;
  const auto settled = step_in(by_day, window, 1);
  if (settled || today > window.settled || window.end <= today) return settled;
  const auto before = median_cost(by_day, window.first, window.day, StepWindow::fewest_days);
  return before && newest ? std::optional{*newest - *before} : std::nullopt;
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
  const auto host = host_of(history, recent_span(latest, settings), settings);
  const auto patches = host.patch_days(settings);
  const auto other_patches = host.other_patch_days(settings);

  std::vector<RecentCost> costs;
  for (const auto& [series, signal] : host.costs.signals) {
    auto& cost = costs.emplace_back(RecentCost{series, cost_now(signal.by_day, today, settings)});
    for (int day = oldest_day(today, settings); day <= today; ++day) {
      const bool is_patch = host.patch && day == day_of(*host.patched_at(), settings);
      const auto window = StepWindow::around(day, is_patch ? other_patches : patches, settings);
      const auto step = step_so_far(host.costs, series, window, today);
      if (!step) continue;
      const BlockCosts earlier{signal.by_day.begin(), signal.by_day.lower_bound(day)};
      cost.steps.push_back({start_of_day(day, settings), std::expm1(*step), is_patch,
                            scale_of_steps(earlier, patches, settings) < largest_steady_scale});
    }
  }
  return costs;
}

}  // namespace model
