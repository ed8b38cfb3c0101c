#include "evidence/prometheus/causes.hpp"

#include <algorithm>
#include <cmath>

namespace evidence {
namespace {

constexpr double looks_at_causes = 64;
constexpr double scrapes_in_a_look = 2.5;
// Our exporter may be scraped less often than the one that tells the CPU time.
constexpr base::Seconds usual_look = std::chrono::minutes{5};
// Prometheus may know a patch's time only to the hour.
constexpr base::Seconds same_patch_within = std::chrono::hours{2};

// A cause's own service may have replaced the target's, so that label cannot tell whose series it is.
Labels publisher_of(Labels labels) {
  for (const auto* own : {"since", "area", "function", "entry", "service", "exported_service", "is_mitigation"})
    labels.erase(own);
  return labels;
}

std::optional<double> point_at(const PrometheusApi::Points& points, base::Date date) {
  const auto found = std::ranges::find(points, date, &PrometheusApi::Points::value_type::first);
  return found == points.end() ? std::nullopt : std::optional{found->second};
}

// The exporter's last patch may be an earlier or a later one than the one that is judged.
bool is_of_another_patch(const PrometheusApi::Matrix& patch_times, const Labels& publisher, base::Date date,
                         const model::Span& stay) {
  return std::ranges::any_of(patch_times, [&](const auto& series) {
    const auto time = point_at(series.second, date);
    return time && std::chrono::abs(base::Date{base::Seconds{*time}} - stay.from) > same_patch_within &&
           publisher_of(series.first) == publisher;
  });
}

// An area has two series where its function has just changed, and the larger one is kept.
model::gate::HostCauses causes_at(const PrometheusApi::Matrix& ratios, const Labels& publisher, base::Date date) {
  model::gate::HostCauses causes;
  for (const auto& [labels, points] : ratios) {
    const auto ratio = point_at(points, date);
    const auto area = label_in(labels, "area");
    if (!ratio || *ratio <= 0 || *ratio > 1 || area.empty() || publisher_of(labels) != publisher) continue;
    auto& cause = causes[area];
    if (*ratio < cause.ratio) continue;
    cause = {label_in(labels, "function"), *ratio};
    if (const auto word = label_in(labels, "is_mitigation"); word == "true" || word == "false")
      cause.is_mitigation = word == "true";
  }
  return causes;
}

}  // namespace

void read_published_causes(PrometheusApi& api, const PrometheusTargets& targets, std::span<Host* const> batch,
                           base::Seconds bin) {
  base::Date first = base::Date::max();
  for (const auto* host : batch) first = std::min(first, host->on_patch.value().from);
  const base::Date now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const auto last = std::min(now, targets.seen().to);
  if (last <= first) return;
  const base::Seconds step = std::chrono::ceil<std::chrono::seconds>((last - first) / looks_at_causes);
  const base::Seconds look = std::chrono::ceil<std::chrono::seconds>(
      std::max(scrapes_in_a_look * targets.scrape_interval(), std::min(usual_look, bin)));
  const auto ask = [&](std::string_view metric, std::string_view matchers) {
    return api.range(fmt::format("last_over_time({}{{{}{}}}[{:.0f}s])", metric, targets.any_exporter_on(batch),
                                 matchers, look.count()),
                     {last - looks_at_causes * step, last}, step);
  };

  const auto counts = ask("mitigation_causes", R"(since="patch")");
  if (counts.empty()) return;
  const auto ratios = ask("mitigation_cause_ratio", R"(since="patch")");
  const auto patch_times = ask("mitigation_patch_timestamp_seconds", "");
  const auto owners = targets.owners_of(counts, batch);
  std::map<Host*, base::Date> newest;
  for (auto owner = owners.begin(); const auto& [labels, points] : counts) {
    auto* const host = *owner++;
    if (host == nullptr) continue;
    const auto& stay = host->on_patch.value();
    const auto publisher = publisher_of(labels);
    // A look must lie wholly within the stay, whose end is known only to a scrape or so.
    const auto point = std::find_if(points.rbegin(), points.rend(), [&](const auto& one) {
      return one.first - look >= stay.from && one.first + look <= stay.to &&
             !is_of_another_patch(patch_times, publisher, one.first, stay);
    });
    if (point == points.rend() || point->first < newest[host]) continue;
    auto causes = point->second > 0 ? causes_at(ratios, publisher, point->first) : model::gate::HostCauses{};
    // Causes that were counted and then dropped, as by a relabelling, are unknown and not none.
    if (point->second > 0 && causes.empty()) continue;
    newest[host] = point->first;
    host->causes = std::move(causes);
  }
}

}  // namespace evidence
