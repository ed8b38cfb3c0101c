#include "model/history/summary.hpp"

#include <algorithm>

namespace model {

HistorySummary summary_of(History history, const CompareSettings& settings) {
  HistorySummary summary{.level = history.back().level,
                         .recorded_since = history.front().start,
                         .since = history.back().start,
                         .changes = changes_at(history, history.size() - 1),
                         .floors = floors_in(history)};
  if (auto evidence = Evidence::from(std::move(history), std::nullopt, settings)) {
    summary.last_patch = std::make_shared<const Report>(std::move(*evidence), settings);
  }
  return summary;
}

Causes causes_of_drift(const History& history, const CompareSettings& settings) {
  const auto& epoch = history.back();
  const auto first = std::ranges::find_if(epoch.intervals, [](const Interval& one) { return one.profile != nullptr; });
  if (first == epoch.intervals.end()) return {};
  const auto latest = end_of(epoch);
  const Span last_day{latest - settings.block(), latest};
  const auto two_days = 2 * settings.block();
  const auto from = std::max(latest - settings.before - two_days, first->start);
  return find_causes(epoch.intervals, {from, std::min(from + two_days, last_day.from)}, last_day,
                     LevelChange::between(epoch.level, epoch.level));
}

}  // namespace model
