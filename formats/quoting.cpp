#include "formats/quoting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace formats {

std::string in_quotes(std::string_view cell) {
  constexpr std::size_t longest = 100;  // a cloud's host name is often over 60
  const auto kept = base::first_characters(cell, longest);
  return fmt::format("\"{}{}\"", kept, kept.size() < cell.size() ? "..." : "");
}

std::string quoted_list(const std::vector<std::string>& cells) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> shown(std::min(cells.size(), most_shown));
  std::transform(cells.begin(), cells.begin() + std::ssize(shown), shown.begin(), in_quotes);
  const auto more = cells.size() - shown.size();
  return base::join(shown, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace formats
