#include "formats/zones.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <string>

#include "base/text.hpp"

namespace formats {
namespace {

struct ZoneNames {
  double hours;
  std::string_view names;
};

// The abbreviations of the IANA time zone database. It has PST for Manila and CDT for Havana too; here they are North
// America's.
constexpr auto zone_names = std::to_array<ZoneNames>({
    {-10, "HST"},
    {-9, "AKST HDT"},
    {-8, "PST AKDT"},
    {-7, "MST PDT"},
    {-6, "MDT"},
    {-5, "EST CDT"},
    {-4, "AST EDT"},
    {-3.5, "NST"},
    {-3, "ADT"},
    {-2.5, "NDT"},
    {0, "WET"},
    {1, "CET MET BST WEST WAT"},
    {2, "CEST MEST EET CAT SAST"},
    {3, "EEST MSK EAT IDT"},
    {5, "PKT"},
    {7, "WIB"},
    {8, "HKT AWST WITA"},
    {9, "JST KST WIT"},
    {9.5, "ACST"},
    {10, "AEST"},
    {10.5, "ACDT"},
    {11, "AEDT"},
    {12, "NZST"},
    {13, "NZDT"},
});

bool is_zone_name(std::string_view word) {
  return word.size() >= 3 && word.size() <= 4 &&
         std::ranges::all_of(word, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

}  // namespace

std::optional<base::Seconds> utc_offset_in(std::string_view zone, std::optional<base::Seconds> assumed) {
  zone = base::trim(zone);
  if (zone.empty()) return assumed.value_or(base::Seconds{});
  for (const std::string_view name : {"Z", "UTC", "GMT", "utc", "z"}) {
    if (zone.starts_with(name)) zone.remove_prefix(name.size());
  }
  if (zone.empty()) return base::Seconds{};
  if (is_zone_name(zone)) {
    const auto* const known = std::ranges::find_if(
        zone_names, [&](const ZoneNames& row) { return std::ranges::count(base::words(row.names), zone) > 0; });
    return known != zone_names.end() ? base::Seconds{3600 * known->hours} : assumed;
  }

  const std::string terminated{zone};
  std::tm parts{};
  const char* const end = ::strptime(terminated.c_str(), "%z", &parts);
  if (end == nullptr) return std::nullopt;
  // Go and JavaScript name the zone after its offset.
  const auto rest = base::trim(end);
  return rest.empty() || is_zone_name(rest) || rest.starts_with('(') ? std::optional{base::Seconds{parts.tm_gmtoff}}
                                                                     : std::nullopt;
}

}  // namespace formats
