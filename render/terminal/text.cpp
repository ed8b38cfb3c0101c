#include "render/terminal/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/utf8.hpp"
#include "render/document/phrases.hpp"

namespace render {
namespace {

constexpr std::size_t line_width = 100;

// A command counts as one word, so that it can be copied from one line.
std::vector<std::string> unbreakable_runs(std::string_view text) {
  std::vector<std::string> runs(1);
  for (const auto& [phrase, is_command] : phrases_in(text)) {
    for (const char letter : phrase) {
      if (is_command || letter != ' ') {
        runs.back() += letter;
      } else {
        runs.emplace_back();
      }
    }
  }
  std::erase(runs, "");
  return runs;
}

std::string painted(const std::string& printable, Paint paint) {
  return paint.empty() ? printable : fmt::format("\x1b[{}m{}\x1b[0m", paint, printable);
}

}  // namespace

Paint Palette::of(Tone tone) const {
  static const std::map<Tone, Paint> codes{
      {Tone::plain, ""}, {Tone::good, "32"}, {Tone::warning, "33"}, {Tone::bad, "31"}};
  return has_colour ? codes.at(tone) : "";
}

std::size_t width_of(std::string_view text) {
  const auto starts_a_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; };
  return static_cast<std::size_t>(std::ranges::count_if(base::to_printable(text), starts_a_letter));
}

std::string padding(std::string_view text, std::size_t width) {
  std::string spaces(width - width_of(text), ' ');
  return spaces;
}

std::string one_line(std::string_view text, Paint paint) { return painted(base::to_printable(text), paint); }

std::string wrapped(std::string_view text, std::size_t indent, Paint paint) {
  std::string result;
  auto column = indent;
  for (const auto& word : unbreakable_runs(base::to_printable(text))) {
    if (column > indent) {
      const bool fits = column + 1 + width_of(word) <= line_width;
      result += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    result += word;
    column += width_of(word);
  }
  return painted(result, paint);
}

}  // namespace render
