#include "render/words/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace render {

std::string duration_text(double seconds) {
  using Unit = std::pair<double, std::string_view>;
  for (const auto& [length, name] : std::to_array<Unit>({{1e-9, "ns"}, {1e-6, "µs"}, {1e-3, "ms"}})) {
    if (seconds / length < 999.5) return fmt::format("{:.3g} {}", seconds / length, name);
  }
  return count_text(seconds) + " s";
}

std::string percent_text(double ratio) { return ratio > 0.99 && ratio < 1 ? ">99%" : count_text(100 * ratio) + "%"; }

std::string count_text(double count) {
  if (count > 0 && count < 0.05) return "<0.1";
  if (count > 0 && count < 9.95) return fmt::format("{:.1f}", count);
  auto digits = fmt::format("{:.0f}", count);
  for (auto end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string rough_count_text(double count) {
  const double unit = count >= 100 ? std::pow(10, std::floor(std::log10(count)) - 1) : 1;
  return count_text(std::round(count / unit) * unit);
}

std::string text_with_range(const model::Estimate& ratio) {
  return fmt::format("{} ({} to {})", percent_text(ratio.value), percent_text(ratio.low), percent_text(ratio.high));
}

std::string change_text(double ratio) {
  if (std::abs(ratio) < 0.0005) return "0%";
  return (ratio < 0 ? "-" : "+") + count_text(100 * std::abs(ratio)) + "%";
}

std::string more_or_less_text(double ratio) { return percent_text(std::abs(ratio)) + (ratio < 0 ? " less" : " more"); }

std::string cores_text(double cores) {
  if (cores > 0 && cores < 0.005) return "<0.01";
  return cores > 0 && cores < 0.995 ? fmt::format("{:.2f}", cores) : count_text(cores);
}

std::string span_text(base::Seconds span) {
  using Unit = std::pair<double, std::string_view>;
  for (const auto& [length, name] : std::to_array<Unit>({{86400, "day"}, {3600, "hour"}, {60, "minute"}})) {
    const double count = span.count() / length;
    const double rounded = count < 10 ? std::round(10 * count) / 10 : std::round(count);
    if (count >= 1) return fmt::format("{:g} {}{}", rounded, name, rounded == 1 ? "" : "s");
  }
  return counted(static_cast<std::size_t>(std::lround(std::max(span.count(), 0.0))), "second");
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string could_be(const model::Estimate& estimate, std::string (*text_of)(double)) {
  return fmt::format("It could be {} to {}", text_of(estimate.low), text_of(estimate.high));
}

}  // namespace render
