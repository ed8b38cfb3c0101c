#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace formats {

std::string gzip(std::string_view text);

// Nothing if it is damaged, or would unpack to more than `limit` bytes.
std::optional<std::string> gunzip(std::string_view packed, std::size_t limit);

}  // namespace formats
