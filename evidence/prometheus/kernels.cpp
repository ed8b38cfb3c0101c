#include "evidence/prometheus/kernels.hpp"

#include <fmt/format.h>

#include <set>

namespace evidence {
namespace {

constexpr std::size_t most_kernel_changes = 1000;
constexpr base::Seconds coarse_step{3600};
constexpr base::Seconds fine_step{60};

// By instance, when each level was first seen after an absence.
using Arrivals = std::map<std::string, std::map<base::Date, model::PatchLevel>>;

// Looking back an hour makes each level arrive once, however rarely it is scraped.
Arrivals arrivals_in(PrometheusApi& api, const LevelSeries& series, const std::string& selector,
                     const model::Span& span, base::Seconds step) {
  const auto query =
      fmt::format("count by (instance, {}, {}) (count_over_time({}{{{}}}[{:.0f}s]))", series.facts[0].first,
                  series.facts[1].first, series.metric, selector, coarse_step.count());
  const auto all = api.range(query, span, step);
  std::map<std::string, std::set<base::Date>> departures;
  for (const auto& [labels, points] : all) {
    for (const auto& [date, count] : points) {
      if (!points.contains(date + step)) departures[label_in(labels, "instance")].insert(date + step);
    }
  }
  Arrivals found;
  for (const auto& [labels, points] : all) {
    model::PatchLevel level;
    for (const auto& [label, fact] : series.facts) {
      if (labels.contains(label)) level.facts[fact] = labels.at(label);
    }
    const auto instance = label_in(labels, "instance");
    auto& of_instance = found[instance];
    for (const auto& [date, count] : points) {
      if (!points.contains(date - step)) of_instance[date] = level;
    }
    // After a rollback within the hour, the old level was never absent, and shows only by outlasting the new.
    for (const auto date : departures[instance]) {
      if (points.contains(date)) of_instance.emplace(date, level);
    }
  }
  return found;
}

}  // namespace

std::map<std::string, model::History> find_kernels(PrometheusApi& api, const LevelSeries& series,
                                                   const std::string& selector, const model::Span& span) {
  std::map<base::Date, Arrivals> by_hour;  // hosts are often patched together
  const auto within = [&](base::Date hour) -> Arrivals& {
    if (!by_hour.contains(hour))
      by_hour[hour] = arrivals_in(api, series, selector, {hour - coarse_step, hour}, fine_step);
    return by_hour[hour];
  };
  const model::Span hours{std::chrono::floor<std::chrono::hours>(span.from),
                          std::chrono::ceil<std::chrono::hours>(span.to)};
  std::map<std::string, model::History> found;
  for (const auto& [instance, arrivals] : arrivals_in(api, series, selector, hours, coarse_step)) {
    auto& epochs = found[instance];
    for (const auto& [hour, level] : arrivals) {
      if (epochs.empty()) epochs.push_back({hour, level});
      if (epochs.size() > most_kernel_changes || !epochs.back().level.differs_from(level)) continue;
      for (const auto& [minute, seen] : within(hour)[instance]) {
        if (minute > hour - coarse_step) model::extend(epochs, {{minute, seen}});
      }
    }
    if (epochs.size() > most_kernel_changes) epochs.clear();
  }
  return found;
}

}  // namespace evidence
