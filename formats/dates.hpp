#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/names.hpp"
#include "base/time.hpp"

namespace formats {

// How to read 01/02/2026.
enum class DateOrder { day_first, month_first };
constexpr auto names_of(DateOrder /*tag*/) {
  using enum DateOrder;
  return std::to_array<base::Named<DateOrder>>({{day_first, "day-first"}, {month_first, "month-first"}});
}

// A date with or without a time of day, as programs and people write it, or Unix time in seconds or a thousandth,
// millionth or billionth of one. Nothing outside 1970 to 2200.
// `utc_offset` is that of a time with no zone, which is otherwise in UTC, and of a zone whose name does not settle it.
std::optional<base::Date> parse_date(std::string_view text, DateOrder order,
                                     std::optional<base::Seconds> utc_offset = std::nullopt);

std::string to_rfc3339(base::Date date);  // "2026-01-09T01:00:00Z"
std::string date_text(base::Date date);   // "2026-01-09 01:00"

}  // namespace formats
