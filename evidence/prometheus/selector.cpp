#include "evidence/prometheus/selector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace evidence {
namespace {

constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

[[noreturn]] void reject_selector() { throw base::ParseError{R"(expected label matchers, as in instance="db1:9100")"}; }

std::string with_backslashes(std::string_view text, std::string_view before) {
  std::string result;
  for (const char letter : text) {
    if (base::contains(before, {&letter, 1})) result += '\\';
    result += letter;
  }
  return result;
}

std::string as_pattern(std::string_view text) { return with_backslashes(text, R"(\.+*?()|[]{}^$)"); }

std::string as_string(std::string_view value) {
  auto text = with_backslashes(value, "\\\"\n");
  std::ranges::replace(text, '\n', 'n');
  return '"' + text + '"';
}

std::string_view take_while(std::string_view& text, std::string_view letters) {
  const auto taken = text.substr(0, text.find_first_not_of(letters));
  text = base::trim(text.substr(taken.size()));
  return taken;
}

std::string take_value(std::string_view& text) {
  // The shell removes quotes that were not themselves quoted.
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    const auto [value, rest] = base::cut(text, ',');
    if (value.empty() || value.find_first_of("\"'`{} ") != std::string_view::npos) reject_selector();
    text = rest;
    return as_string(value);
  }
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2U : 1U;
  if (end >= text.size()) reject_selector();
  const auto quoted = text.substr(0, end + 1);
  text = base::trim(text.substr(quoted.size()));
  if (take_while(text, ",").empty() && !text.empty()) reject_selector();
  return std::string{quoted};
}

}  // namespace

std::string parse_selector(std::string_view text) {
  text = base::trim(text);
  if (text.starts_with('{') && text.ends_with('}')) text = base::trim(text.substr(1, text.size() - 2));
  std::string matchers;
  while (!text.empty()) {
    const auto label = take_while(text, name_letters);
    const auto test = take_while(text, "=!~");
    if (label.empty() || (test != "=" && test != "!=" && test != "=~" && test != "!~")) reject_selector();
    matchers += fmt::format("{}{}{},", label, test, take_value(text));
  }
  return matchers;
}

std::string label_is(std::string_view label, std::string_view value) {
  return fmt::format("{}={},", label, as_string(value));
}

std::string label_is_not(std::string_view label, std::string_view value) {
  return fmt::format("{}!={},", label, as_string(value));
}

std::string label_is_any_of(std::string_view label, const std::vector<std::string>& values) {
  std::vector<std::string> patterns(values.size());
  std::ranges::transform(values, patterns.begin(), as_pattern);
  return fmt::format("{}=~{},", label, as_string(base::join(patterns, "|")));
}

bool is_label_name(std::string_view text) {
  return !text.empty() && text.find_first_not_of(name_letters) == std::string_view::npos &&
         std::isdigit(static_cast<unsigned char>(text.front())) == 0;
}

std::string same_host_as(std::string_view instance) {
  const auto colon = instance.rfind(':');
  if (colon != std::string_view::npos && base::to_number<int>(instance.substr(colon + 1)))
    instance = instance.substr(0, colon);
  return fmt::format("instance=~{},", as_string(as_pattern(instance) + "(:[0-9]+)?"));
}

}  // namespace evidence
