#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace http {

// For each letter of the text, the ways in which a URL, JSON or HTML may write it, also within another URL or JSON.
// Encoders differ in which letters they escape, so no list of whole encoded texts could be complete.
std::vector<std::vector<std::string>> spellings_of(std::string_view text);

}  // namespace http
