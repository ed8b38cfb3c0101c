#include "evidence/prometheus/kernels.hpp"

#include <algorithm>

namespace evidence {
namespace {

constexpr base::Seconds coarse_step{3600};

// When each of a host's levels was seen, and its labels when it was last seen.
struct Sightings {
  std::map<decltype(model::PatchLevel::facts), std::vector<base::Date>> dates;
  std::pair<base::Date, Labels> newest;
};

// Looking back an hour makes each level arrive once, however rarely it is scraped.
std::map<Host*, Sightings> sightings_in(PrometheusApi& api, const PrometheusTargets& targets,
                                        std::span<Host* const> batch, const model::Span& span, base::Seconds step) {
  const auto& exporter = targets.exporter();
  const auto matrix = api.range(
      fmt::format("count_over_time({}{{{}}}[{:.0f}s])", exporter.level, targets.own_series(batch), coarse_step.count()),
      span, step);
  const auto owners = targets.owners_of(matrix, batch);
  std::map<Host*, Sightings> found;
  for (auto owner = owners.begin(); const auto& [labels, points] : matrix) {
    auto* const host = *owner++;
    if (host == nullptr) continue;
    model::PatchLevel level;
    for (const auto& [label, fact] : exporter.facts) {
      if (labels.contains(label)) level.facts[fact] = labels.at(label);
    }
    auto& dates = found[host].dates[level.facts];
    for (const auto& [date, count] : points) dates.push_back(date);
    std::ranges::sort(dates);
    found[host].newest = std::max(found[host].newest, {points.back().first, labels});
  }
  return found;
}

// When each level was first seen after an absence.
std::map<base::Date, model::PatchLevel> arrivals_among(const Sightings& sightings, base::Seconds step) {
  std::map<base::Date, model::PatchLevel> arrivals;
  std::set<base::Date> departures;
  for (const auto& [facts, dates] : sightings.dates) {
    for (std::size_t index = 0; index < dates.size(); ++index) {
      if (index == 0 || dates[index - 1] + step < dates[index]) arrivals[dates[index]] = {facts};
      if (index + 1 == dates.size() || dates[index] + step < dates[index + 1]) departures.insert(dates[index] + step);
    }
  }
  // After a rollback within the hour, the old level was never absent, and shows only by outlasting the new.
  for (const auto& [facts, dates] : sightings.dates) {
    for (const auto date : departures) {
      if (std::ranges::binary_search(dates, date)) arrivals.try_emplace(date, model::PatchLevel{facts});
    }
  }
  return arrivals;
}

// A store that has only coarse samples of old times, or that answers in part, leaves just the hour.
void add_change(model::History& epochs, base::Date hour, const model::PatchLevel& level, const Sightings& in_that_hour,
                base::Seconds fine_step) {
  bool has_minute = false;
  for (const auto& [minute, seen] : arrivals_among(in_that_hour, fine_step)) {
    if (minute <= hour - coarse_step) continue;
    model::extend(epochs, {{minute, seen}});
    has_minute = has_minute || !seen.differs_from(level);
  }
  if (!has_minute) model::extend(epochs, {{hour, level}});
}

}  // namespace

void read_patch_levels(PrometheusApi& api, const PrometheusTargets& targets, std::span<Host* const> batch,
                       const Question& question) {
  const auto& group_by = question.group_by;
  const auto fine_step = std::min<base::Seconds>(std::chrono::ceil<std::chrono::seconds>(question.settings.bin()),
                                                 std::chrono::minutes{1});
  const model::Span hours{std::chrono::floor<std::chrono::hours>(targets.seen().from),
                          std::chrono::ceil<std::chrono::hours>(targets.seen().to)};
  std::map<base::Date, std::map<Host*, Sightings>> by_hour;  // hosts are often patched together
  for (const auto& [host, sightings] : sightings_in(api, targets, batch, hours, coarse_step)) {
    if (group_by) host->group = label_in(sightings.newest.second, *group_by);
    host->labels = sightings.newest.second;
    for (const auto& [label, fact] : targets.exporter().facts) host->labels.erase(label);
    for (const auto* label : {"instance", "nodename", "domainname", "sysname"}) host->labels.erase(label);
    auto& epochs = host->epochs = {};
    for (const auto& [hour, level] : arrivals_among(sightings, coarse_step)) {
      if (epochs.size() > Host::most_epochs || (!epochs.empty() && !epochs.back().level.differs_from(level))) continue;
      if (!by_hour.contains(hour))
        by_hour[hour] = sightings_in(api, targets, batch, {hour - coarse_step, hour}, fine_step);
      add_change(epochs, hour, level, by_hour[hour][host], fine_step);
    }
  }
}

}  // namespace evidence
