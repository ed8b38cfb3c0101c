#pragma once

#include <string_view>

#include "base/time.hpp"

namespace formats {

// As Prometheus writes them: "90s", "1h30m", "7d". Throws base::ParseError.
base::Seconds parse_duration(std::string_view text);

}  // namespace formats
