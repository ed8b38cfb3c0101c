#include "formats/dates.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "base/text.hpp"
#include "formats/zones.hpp"

namespace formats {
namespace {

using base::Date;
using base::Seconds;

constexpr std::string_view decimal_digits = "0123456789";

std::optional<Date> from_unix_time(double count) {
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    if (count < 1e11 * per_second) return Date{Seconds{count / per_second}};
  }
  return std::nullopt;
}

// Moves `text`, which ends in a NUL, past what the format matches.
bool take(const char*& text, const char* format, std::tm& parts) {
  const char* rest = ::strptime(text, format, &parts);
  if (rest != nullptr) text = rest;
  return rest != nullptr;
}

std::optional<Date> take_day(const char*& text, DateOrder order) {
  const bool day_first = order == DateOrder::day_first;
  for (const std::string_view format :
       {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", day_first ? "%d/%m/%Y" : "%m/%d/%Y",
        day_first ? "%d-%m-%Y" : "%m-%d-%Y", "%d %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%b %d, %Y", "%b %d %Y", "%Y%m%d"}) {
    std::tm parts{};
    const char* rest = text;
    if (!take(rest, format.data(), parts)) continue;
    int year = parts.tm_year + 1900;
    if (year < 100 && format.ends_with('Y')) year += 2000;
    const auto day = std::chrono::year{year} / (parts.tm_mon + 1) / parts.tm_mday;
    if (year < 1970 || !day.ok()) continue;
    text = rest;
    return std::chrono::sys_days{day};
  }
  return std::nullopt;
}

using Offset = std::optional<Seconds>;

std::optional<Seconds> time_of_day_in(const char* text, Offset assumed) {
  if (*text == '\0') return -assumed.value_or(Seconds{});
  while (base::contains("Tt ,_:@", {text, 1})) ++text;
  std::tm parts{};
  if (!take(text, "%H:%M:%S", parts) && !take(text, "%H:%M", parts) && !take(text, "%H%M%S", parts))
    return std::nullopt;

  std::string_view rest{text};
  double fraction = 0;
  if (rest.starts_with('.') || rest.starts_with(',')) {
    const auto digits = rest.substr(1, rest.find_first_not_of(decimal_digits, 1) - 1);
    fraction = base::to_number<double>("0." + std::string{digits}).value_or(0);
    rest.remove_prefix(1 + digits.size());
  }
  rest = base::trim(rest, " \u00a0\u202f");
  if (const auto half = base::lowercase(rest.substr(0, 2)); half == "am" || half == "pm") {
    if (parts.tm_hour > 12) return std::nullopt;
    parts.tm_hour = parts.tm_hour % 12 + (half == "pm" ? 12 : 0);
    rest = base::trim(rest.substr(2));
  }
  const auto offset = utc_offset_in(rest, assumed);
  if (!offset) return std::nullopt;
  return Seconds{3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec + fraction} - *offset;
}

// The date command writes the year last: "Jan  2 00:00:00 UTC 2026".
std::string with_year_after_day(std::string_view text) {
  auto words = base::words(text);
  if (words.size() < 4 || !base::contains(words[2], ":") || !base::to_number<unsigned>(words.back()))
    return std::string{text};
  std::rotate(words.begin() + 2, words.end() - 1, words.end());
  return base::join(words, " ");
}

std::optional<Date> from_calendar(const std::string& terminated, DateOrder order, Offset assumed) {
  const char* text = terminated.c_str();
  std::tm weekday{};
  if (!base::contains(decimal_digits, {text, 1}) && !take(text, "%a, ", weekday)) take(text, "%a ", weekday);
  const auto ordered = with_year_after_day(text);
  text = ordered.c_str();
  const auto day = take_day(text, order);
  const auto time = day ? time_of_day_in(text, assumed) : std::nullopt;
  return time ? std::optional{*day + *time} : std::nullopt;
}

bool is_plausible(Date date) {
  return date.time_since_epoch().count() >= 0 && date < std::chrono::sys_days{std::chrono::year{2200} / 1 / 1};
}

std::tm in_utc(Date date) { return fmt::gmtime(static_cast<std::time_t>(std::floor(date.time_since_epoch().count()))); }

}  // namespace

std::optional<Date> parse_date(std::string_view text, DateOrder order, Offset utc_offset) {
  // 20260109 and 20260109013000 are no Unix time that anyone means. A spreadsheet's 1.77E+12 has lost its digits.
  const bool is_packed = (text.size() == 8 || text.size() == 14) && text.starts_with("20");
  const auto count = is_packed || base::contains(text, "E") ? std::nullopt : base::to_number<double>(text);
  const auto date = count ? from_unix_time(*count) : from_calendar(std::string{text}, order, utc_offset);
  return date && is_plausible(*date) ? date : std::nullopt;
}

std::string to_rfc3339(Date date) { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", in_utc(date)); }

std::string date_text(Date date) { return fmt::format("{:%Y-%m-%d %H:%M}", in_utc(date)); }

}  // namespace formats
