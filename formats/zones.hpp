#pragma once

#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace formats {

// How far ahead of UTC a zone is, from what follows a time: "Z", "+01:00", "CET", "GMT+0100 (Central European Time)".
// `assumed` stands in for no zone, and for a name that is not known or has several meanings, such as CST and IST.
std::optional<base::Seconds> utc_offset_in(std::string_view zone, std::optional<base::Seconds> assumed);

}  // namespace formats
