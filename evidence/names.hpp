#pragma once

#include <string>
#include <string_view>

namespace evidence {

// Its letters and digits in lower case, with "per" for a slash.
std::string letters_of(std::string_view name);

// Whether the name is one of these words, but for its letter case and whatever is no letter or digit.
bool is_called(std::string_view name, std::string_view words);

}  // namespace evidence
