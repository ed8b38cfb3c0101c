#include "render/rollout/charts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "render/words/numbers.hpp"

namespace render {
namespace {

// One host that is far off must not flatten the rest.
constexpr double largest_change_drawn = 1;

Chart::Plot empty_plot(bool is_patched, Chart::Drawn drawn) {
  return {is_patched ? Chart::Side::after : Chart::Side::before, drawn,
          is_patched ? "Patched hosts" : "Controls (not patched)"};
}

Chart::Plot daily_plot(bool is_patched, const std::map<base::Date, double>& changes, base::Seconds day) {
  auto plot = empty_plot(is_patched, Chart::Drawn::line);
  for (const auto& [start, change] : changes) plot.dots.push_back({place_of(start + day / 2), change});
  return plot;
}

std::string title_at_equal_load(model::Series series) {
  return fmt::format("{} for the same work", base::row_of(series).label);
}

}  // namespace

std::vector<Chart> trend_charts(const model::Rollout& rollout) {
  const auto day = rollout.settings.block();
  std::vector<Chart> charts;
  for (const auto& [series, trend] : rollout.trends) {
    auto days = trend.patched;
    days.insert(trend.controls.begin(), trend.controls.end());
    if (days.empty() || !rollout.patches) continue;
    charts.push_back({.title = title_at_equal_load(series),
                      .x = date_axis(days.begin()->first, std::max(days.rbegin()->first + day, rollout.patches->to)),
                      .y_title = "Change since before the rollout",
                      .plots = {daily_plot(false, trend.controls, day), daily_plot(true, trend.patched, day)},
                      .widest_step = day.count(),
                      .shaded = Chart::Band{place_of(rollout.patches->from), place_of(rollout.patches->to), "patches"},
                      .is_of_changes = true});
  }
  return charts;
}

std::vector<Chart> host_charts(const model::Rollout& rollout) {
  std::vector<Chart> charts;
  for (const auto& [series, signal] : rollout.outcome.signals) {
    Chart chart{.title = title_at_equal_load(series),
                .x = {"Hosts, in order of their change", 0, 2},
                .y_title = "Change over the dates of the patch",
                .is_of_changes = true};
    for (const bool is_patched : {false, true}) {
      std::vector<double> changes;
      for (const auto& host : rollout.hosts) {
        if (host.patched_at.has_value() == is_patched && host.own.contains(series))
          changes.push_back(std::min(host.own.at(series), largest_change_drawn));
      }
      std::ranges::sort(changes);
      const double left = is_patched ? 1 : 0;
      chart.x.ticks.push_back({left + 0.5, counted(changes.size(), is_patched ? "patched host" : "control")});
      auto& dots = chart.plots.emplace_back(empty_plot(is_patched, Chart::Drawn::large_dots)).dots;
      for (const double change : changes)
        dots.push_back({left + static_cast<double>(dots.size() + 1) / static_cast<double>(changes.size() + 1), change});
    }
    charts.push_back(std::move(chart));
  }
  return charts;
}

}  // namespace render
