#include "render/document/axes.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/dates.hpp"

namespace render {
namespace {

constexpr double most_steps = 5;

double round_step(double range) {
  double step = std::pow(10, std::floor(std::log10(range / most_steps)));
  for (const double factor : {2.0, 2.5, 2.0}) {
    if (range / step > most_steps) step *= factor;
  }
  return step;
}

base::Seconds calendar_step(base::Seconds range) {
  using namespace std::chrono_literals;
  for (const auto step : std::to_array<base::Seconds>({1s, 5s, 15s, 1min, 5min, 15min, 1h, 3h, 6h, 12h})) {
    if (range / step <= most_steps) return step;
  }
  const std::chrono::days day{1};
  return std::ceil(range / day / most_steps) * day;
}

std::tm calendar_of(base::Date date) { return fmt::gmtime(static_cast<std::time_t>(place_of(date))); }

std::string date_label(base::Date date, base::Seconds step) {
  if (date == std::chrono::floor<std::chrono::days>(date)) return day_text(date);
  return step < std::chrono::minutes{1} ? fmt::format("{:%H:%M:%S}", calendar_of(date))
                                        : fmt::format("{:%H:%M}", calendar_of(date));
}

// As in "2.5", "150k" and "1.5M".
std::string compact_text(double number) {
  if (number >= 1e9) return fmt::format("{:.3g}G", number / 1e9);
  if (number >= 1e6) return fmt::format("{:.3g}M", number / 1e6);
  return number >= 1e3 ? fmt::format("{:.3g}k", number / 1e3) : fmt::format("{:.3g}", number);
}

}  // namespace

Axis amount_axis(std::string title, double most) {
  if (most < 1e-9) most = 1;
  const double step = round_step(most);
  Axis axis{std::move(title)};
  for (int index = 0; axis.to < most; ++index) {
    axis.to = index * step;
    axis.ticks.push_back({axis.to, compact_text(axis.to)});
  }
  return axis;
}

Axis change_axis(std::string title, double least, double most) {
  constexpr double least_range = 0.1;  // or noise would look like a change
  const double step = round_step(std::max(most - least, least_range));
  const auto first = std::lround(std::floor(least / step));
  const auto last = std::lround(std::ceil(std::max(most, least + least_range) / step));
  Axis axis{std::move(title), static_cast<double>(first) * step, static_cast<double>(last) * step};
  for (auto count = first; count <= last; ++count) {
    const double at = static_cast<double>(count) * step;
    axis.ticks.push_back({at, fmt::format("{}{}%", count > 0 ? "+" : "", compact_text(100 * at))});
  }
  return axis;
}

Axis date_axis(base::Date from, base::Date to) {
  Axis axis{fmt::format("{} to {} UTC", formats::date_text(from), formats::date_text(to)), place_of(from),
            place_of(to)};
  const auto step = calendar_step(to - from);
  for (auto count = std::lround(std::ceil(axis.from / step.count()));; ++count) {
    const base::Date date{static_cast<double>(count) * step};
    if (date > to) return axis;
    axis.ticks.push_back({place_of(date), date_label(date, step)});
  }
}

std::string day_text(base::Date date) {
  const auto calendar = calendar_of(date);
  return fmt::format("{} {:%b}", calendar.tm_mday, calendar);
}

}  // namespace render
