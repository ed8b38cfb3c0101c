#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace evidence {

// What a file that is no table seems to be, from its first bytes, and what to do about it.
std::optional<std::string> other_format_of(std::string_view start);

}  // namespace evidence
