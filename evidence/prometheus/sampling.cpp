#include "evidence/prometheus/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace evidence {
namespace {

constexpr base::Seconds usual_detailed_step{300};
constexpr double scrapes_per_rate = 2.5;

}  // namespace

PrometheusApi::Matrix Sampling::of(const Query& query, Times times) const {
  PrometheusApi::Matrix all;
  for (const auto& span : wanted_.grid.spans) {
    const bool is_detailed = span.from >= wanted_.detailed_from;
    if (times == Times::detailed && !is_detailed) continue;
    const auto wished = is_detailed ? std::min(wanted_.grid.bin, usual_detailed_step) : wanted_.grid.bin;
    const base::Seconds step = std::chrono::ceil<std::chrono::seconds>(std::max(wished, scrape_interval_));
    const auto range = std::max(step, scrapes_per_rate * scrape_interval_);
    // A rate looks back, and must not reach across the patch into another span.
    // Nor may it end in the future, where it would spread too little work over the whole of its range.
    const base::Date now = std::chrono::system_clock::now();
    const model::Span ends{span.from + std::ceil(range / step) * step, std::min(span.to, now)};
    for (const auto& [labels, points] : api_.range(query(fmt::format("[{:.0f}s]", range.count())), ends, step)) {
      auto& kept = all[labels];
      for (const auto& [end, value] : points) kept.emplace_back(end - step, value);
    }
  }
  return all;
}

Samples Sampling::samples_of(const PrometheusApi::Points& points, Samples so_far) const {
  for (const auto& [date, value] : points) {
    const auto bin = wanted_.grid.bin_of(date);
    if (const auto measured = as_measured(value); bin && measured) so_far.add(*bin, date, *measured);
  }
  return so_far;
}

void Sampling::add(Host& host, Series series, const PrometheusApi::Points& points) const {
  const auto is_it = [&](const Series& one) {
    return one.name == series.name && one.labels == series.labels && one.meaning.part == series.meaning.part;
  };
  const auto known = std::ranges::find_if(host.series, is_it);
  auto& kept = known == host.series.end() ? host.series.emplace_back(std::move(series)) : *known;
  kept.samples = samples_of(points, std::move(kept.samples));
}

}  // namespace evidence
