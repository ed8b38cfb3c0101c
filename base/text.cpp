#include "base/text.hpp"

#include <algorithm>

namespace base {
namespace {

// The library's searches for any of several letters call memchr once for each letter of the text.
constexpr bool is_whitespace(char letter) {
  return letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r';
}

}  // namespace

std::string_view trim(std::string_view text, std::string_view unwanted) {
  const auto first = text.find_first_not_of(unwanted);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(unwanted) - first + 1);
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_whitespace(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_whitespace(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lowered{text};
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < text.size();) {
    // find() is a memchr, which matters on a large host's /proc/stat.
    const auto found = separators.size() == 1 ? text.find(separators[0], start) : text.find_first_of(separators, start);
    const auto end = std::min(found, text.size());
    if (const auto piece = trim(text.substr(start, end - start)); !piece.empty()) pieces.push_back(piece);
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string_view> words(std::string_view text) {
  constexpr std::size_t longest_usual_line = 60;  // a process's stat; growing to it would take seven allocations
  std::vector<std::string_view> found;
  found.reserve(std::min(text.size() / 2 + 1, longest_usual_line));
  for (text = trim(text); !text.empty(); text = trim(text.substr(found.back().size()))) {
    found.emplace_back(text.begin(), std::ranges::find_if(text, [](char letter) { return is_whitespace(letter); }));
  }
  return found;
}

std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const auto position = text.find(separator);
  if (position == std::string_view::npos) return {trim(text), {}};
  return {trim(text.substr(0, position)), trim(text.substr(position + 1))};
}

std::string listed(std::vector<std::string> names, std::string_view before_last) {
  if (names.size() < 2) return join(names, "");
  const auto last = names.back();
  names.pop_back();
  return join(names, ", ").append(before_last).append(last);
}

}  // namespace base
