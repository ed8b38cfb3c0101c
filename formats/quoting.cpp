#include "formats/quoting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace formats {

std::string in_quotes(std::string_view cell) {
  constexpr std::size_t longest = 60;
  return fmt::format("\"{}{}\"", cell.substr(0, longest), cell.size() > longest ? "..." : "");
}

std::string quoted_list(const std::vector<std::string>& cells) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> shown(std::min(cells.size(), most_shown));
  std::transform(cells.begin(), cells.begin() + std::ssize(shown), shown.begin(), in_quotes);
  const auto more = cells.size() - shown.size();
  return base::join(shown, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace formats
