#include "evidence/prometheus/queries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace evidence {
namespace {

constexpr base::Seconds counting_window = std::chrono::hours{6};
constexpr double scrapes_per_rate = 2.5;

}  // namespace

std::string load_expression(const std::string& load, base::Seconds window) {
  const auto name = base::cut(load, '{').first;
  if (name.find_first_of("([ ") != std::string_view::npos || base::contains(load, "} ")) return load;
  const bool is_counter = name.ends_with("_total") || name.ends_with("_count") || name.ends_with("_sum");
  return fmt::format("{}({}[{:.0f}s])", is_counter ? "rate" : "avg_over_time", load, window.count());
}

base::Seconds Scrapes::rate_window(base::Seconds step) const {
  return std::chrono::ceil<std::chrono::seconds>(std::max(step, scrapes_per_rate * every));
}

std::optional<Scrapes> scrapes_of(PrometheusApi& api, const std::string& series, const model::Span& span) {
  const auto query = fmt::format("max(count_over_time({}[{:.0f}s]))", series, counting_window.count());
  const auto counts = api.range(query, {span.from, span.to + counting_window}, counting_window);
  if (counts.empty() || counts.begin()->second.empty()) return std::nullopt;
  const auto& points = counts.begin()->second;
  const auto most = std::ranges::max_element(points, {}, &PrometheusApi::Points::value_type::second)->second;
  return Scrapes{counting_window / std::max(most - 1, 1.0), points.rbegin()->first - counting_window};
}

}  // namespace evidence
