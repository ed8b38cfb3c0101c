#include "formats/duration.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace formats {

base::Seconds parse_duration(std::string_view text) {
  using Unit = std::pair<std::string_view, double>;
  constexpr auto units = std::to_array<Unit>(
      {{"y", 365 * 86400}, {"w", 7 * 86400}, {"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}, {"ms", 0.001}});
  constexpr std::string_view digits = "0123456789";
  const auto take_until = [&](std::size_t end) {
    const auto taken = text.substr(0, end);
    text.remove_prefix(taken.size());
    return taken;
  };

  if (text == "0") return {};
  base::Seconds total{};
  const auto* largest_allowed = units.begin();
  do {
    const auto count = base::to_number<std::uint32_t>(take_until(text.find_first_not_of(digits)));
    const auto* unit =
        std::ranges::find(largest_allowed, units.end(), take_until(text.find_first_of(digits)), &Unit::first);
    if (!count || unit == units.end()) throw base::ParseError{"expected a duration such as 500ms, 3s or 1m30s"};
    total += base::Seconds{*count * unit->second};
    largest_allowed = unit + 1;
  } while (!text.empty());
  return total;
}

}  // namespace formats
