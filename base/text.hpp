#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace base {

inline constexpr std::string_view whitespace = " \t\r\n";
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string_view trim(std::string_view text, std::string_view unwanted);
std::string_view trim(std::string_view text);  // of whitespace
inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}
std::string lowercase(std::string_view text);
bool contains(std::string_view text, std::string_view part);

// The trimmed, non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
inline std::vector<std::string_view> lines(std::string_view text) { return split(text, "\n"); }
std::vector<std::string_view> words(std::string_view text);

// What stands before and after the first separator, trimmed. Without one, all of the text stands before.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator);

template <typename Texts>
std::string join(const Texts& texts, std::string_view separator) {
  std::string joined;
  std::string_view before;
  for (const auto& text : texts) joined.append(std::exchange(before, separator)).append(text);
  return joined;
}

// As in "one, two and three".
std::string listed(std::vector<std::string> names, std::string_view before_last = " and ");

// Nothing unless the whole text is one number that fits.
template <typename Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return number;
}

}  // namespace base
