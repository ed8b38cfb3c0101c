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

std::string_view take_quoted(std::string_view& text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2U : 1U;
  if (end >= text.size()) reject_selector();
  const auto quoted = text.substr(0, end + 1);
  text = base::trim(text.substr(quoted.size()));
  return quoted;
}

bool starts_with_quote(std::string_view text) { return text.starts_with('"') || text.starts_with('\''); }

std::string take_label(std::string_view& text) {
  if (starts_with_quote(text)) return std::string{take_quoted(text)};
  const auto label = take_while(text, std::string{name_letters} + "./-");
  if (label.empty()) reject_selector();
  return as_label(label);
}

std::string take_value(std::string_view& text) {
  // The shell removes quotes that were not themselves quoted.
  if (!starts_with_quote(text)) {
    const auto [value, rest] = base::cut(text, ',');
    if (value.empty() || value.find_first_of("\"'`{} ") != std::string_view::npos) reject_selector();
    text = rest;
    return as_string(value);
  }
  const auto quoted = take_quoted(text);
  if (take_while(text, ",").empty() && !text.empty()) reject_selector();
  return std::string{quoted};
}

}  // namespace

std::string parse_selector(std::string_view text) {
  text = base::trim(text);
  if (text.starts_with('{') && text.ends_with('}')) text = base::trim(text.substr(1, text.size() - 2));
  std::string matchers;
  while (!text.empty()) {
    const auto label = take_label(text);
    const auto test = take_while(text, "=!~");
    if (test != "=" && test != "!=" && test != "=~" && test != "!~") reject_selector();
    matchers += fmt::format("{}{}{},", label, test, take_value(text));
  }
  return matchers;
}

std::set<std::string> labels_named_in(std::string_view matchers) {
  std::set<std::string> labels;
  while (!matchers.empty()) {
    labels.emplace(base::trim(take_label(matchers), "\"'"));
    take_while(matchers, "=!~");
    take_value(matchers);
  }
  return labels;
}

std::string label_is(std::string_view label, std::string_view value) {
  return fmt::format("{}={},", as_label(label), as_string(value));
}

std::string label_is_not(std::string_view label, std::string_view value) {
  return fmt::format("{}!={},", as_label(label), as_string(value));
}

std::string label_is_any_of(std::string_view label, const std::set<std::string>& values, std::string_view suffix) {
  std::vector<std::string> patterns(values.size());
  std::ranges::transform(values, patterns.begin(), as_pattern);
  const auto any = base::join(patterns, "|");
  return fmt::format("{}=~{},", as_label(label), as_string(suffix.empty() ? any : fmt::format("({}){}", any, suffix)));
}

std::string as_label(std::string_view name) {
  const bool is_plain = !name.empty() && name.find_first_not_of(name_letters) == std::string_view::npos &&
                        std::isdigit(static_cast<unsigned char>(name.front())) == 0;
  return is_plain ? std::string{name} : as_string(name);
}

}  // namespace evidence
