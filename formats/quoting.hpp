#pragma once

#include <string>
#include <string_view>
#include <vector>

// A file's own words, for a message.

namespace formats {

std::string in_quotes(std::string_view cell);                    // and cut short
std::string quoted_list(const std::vector<std::string>& cells);  // the first few, and how many more there are

}  // namespace formats
