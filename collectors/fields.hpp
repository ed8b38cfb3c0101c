#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace collectors {

// `where` names the file and field for the error.
inline std::uint64_t to_count(std::string_view text, std::string_view where) {
  if (const auto count = base::to_number<std::uint64_t>(text)) return *count;
  constexpr std::size_t longest_quote = 40;
  // It is quoted whole or not at all, as a secret that was cut short could no longer be masked.
  const auto quote = text.size() <= longest_quote ? "\"" + std::string{text} + "\"" : "a long text";
  throw base::ParseError{std::string{where} + " has " + quote + " where a count should be"};
}

}  // namespace collectors
