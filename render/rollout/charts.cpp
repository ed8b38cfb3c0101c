#include "render/rollout/charts.hpp"

#include <algorithm>

#include "render/words/numbers.hpp"

namespace render {
namespace {

// One host that is far off must not flatten the rest.
constexpr double largest_change_drawn = 1;

Chart::Plot line_of(const model::gate::Trend& trend, Chart::Side side, std::string legend) {
  Chart::Plot plot{side, Chart::Drawn::line, std::move(legend)};
  for (const auto& [start, change] : trend.changes)
    plot.dots.push_back({place_of(start), std::min(change, largest_change_drawn)});
  return plot;
}

}  // namespace

std::vector<Chart> trend_charts(const model::gate::Rollout& rollout) {
  const auto leading = rollout.outcome.leading_change();
  auto steps = rollout.trend.changes;
  steps.insert(rollout.trend_of_hurt.changes.begin(), rollout.trend_of_hurt.changes.end());
  if (!leading || steps.empty()) return {};
  Chart chart{.title = std::string{base::row_of(leading->first).label} + ", since the patch",
              .x = date_axis(steps.begin()->first,
                             std::min(steps.rbegin()->first + rollout.trend.step, rollout.data_end.value())),
              .y_title = "Against the controls in the same hours",
              .widest_step = 1.5 * rollout.trend.step.count(),
              .is_of_changes = true};
  if (rollout.trend_of_hurt.changes.empty()) {
    chart.plots = {{Chart::Side::before, Chart::Drawn::level, "Controls", {{chart.x.from, 0}, {chart.x.to, 0}}},
                   line_of(rollout.trend, Chart::Side::after, "Patched hosts")};
  } else {
    chart.plots = {line_of(rollout.trend, Chart::Side::before, "Other patched hosts"),
                   line_of(rollout.trend_of_hurt, Chart::Side::after, "Hurt hosts")};
  }
  return {chart};
}

std::vector<Chart> host_charts(const model::gate::Rollout& rollout) {
  const auto leading = rollout.outcome.leading_change();
  if (!leading) return {};
  const auto series = leading->first;
  Chart chart{.title = std::string{base::row_of(series).label} + ", host by host",
              .x = {"Hosts, in order of their change", 0, 2},
              .y_title = "Against the controls in the same hours",
              .is_of_changes = true};
  for (const bool is_patched : {false, true}) {
    std::vector<double> changes;
    for (const auto& host : rollout.hosts) {
      if (host.patched_at.has_value() == is_patched && host.changes.contains(series))
        changes.push_back(std::min(host.changes.at(series), largest_change_drawn));
    }
    if (changes.empty()) continue;
    std::ranges::sort(changes);
    if (changes.back() >= largest_change_drawn) chart.note = "A change above +100% is drawn at +100%.";
    const double left = is_patched ? 1 : 0;
    chart.x.ticks.push_back({left + 0.5, counted(changes.size(), is_patched ? "patched host" : "control")});
    chart.plots.push_back({is_patched ? Chart::Side::after : Chart::Side::before, Chart::Drawn::large_dots,
                           is_patched ? "Patched hosts" : "Controls (not patched)"});
    auto& dots = chart.plots.back().dots;
    for (const double change : changes)
      dots.push_back({left + static_cast<double>(dots.size() + 1) / static_cast<double>(changes.size() + 1), change});
  }
  return {chart};
}

}  // namespace render
