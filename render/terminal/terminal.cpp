#include "render/terminal/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "render/words/commands.hpp"

namespace render {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t gap = 2;
constexpr std::string_view bold = "1";

std::size_t width_of(std::string_view utf8) {
  const auto starts_a_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; };
  return static_cast<std::size_t>(std::ranges::count_if(utf8, starts_a_letter));
}

// A command counts as one word, so that it can be copied from one line.
std::vector<std::string> unbreakable_runs(std::string_view text) {
  std::vector<std::string> runs(1);
  for (const auto& [phrase, is_command] : phrases_in(text)) {
    for (const char letter : phrase) {
      if (is_command || std::isspace(static_cast<unsigned char>(letter)) == 0) {
        runs.back() += letter;
      } else {
        runs.emplace_back();
      }
    }
  }
  std::erase(runs, "");
  return runs;
}

std::string wrapped(std::string_view text, std::size_t indent) {
  std::string result;
  auto column = indent;
  for (const auto& word : unbreakable_runs(text)) {
    if (column > indent) {
      const bool fits = column + 1 + width_of(word) <= line_width;
      result += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    result += word;
    column += width_of(word);
  }
  return result;
}

std::string padding(std::string_view text, std::size_t width) {
  std::string spaces(width + gap - width_of(text), ' ');
  return spaces;
}

std::string painted(const std::string& text, std::string_view code, bool colour) {
  return colour && !code.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : text;
}

std::string painted(const std::string& text, Tone tone, bool colour) {
  static const std::map<Tone, std::string_view> codes{
      {Tone::plain, ""}, {Tone::good, "32"}, {Tone::warning, "33"}, {Tone::bad, "31"}};
  return painted(text, codes.at(tone), colour);
}

std::size_t width_before_notes(const Section& section) {
  std::size_t width = 0;
  for (const auto& row : section.rows) {
    if (!row.note.empty()) width = std::max(width, width_of(row.value));
  }
  return width;
}

}  // namespace

std::string to_terminal(const Summary& summary, bool colour) {
  std::size_t label_width = 0;
  for (const auto& section : summary) {
    for (const auto& row : section.rows) label_width = std::max(label_width, width_of(row.label));
  }

  const auto value_column = gap + label_width + gap;
  std::string text;
  for (const auto& section : summary) {
    text += (text.empty() ? "" : "\n") + painted(section.title, bold, colour) + '\n';
    if (!section.intro.empty()) text += to_paragraph({section.intro}, std::string(gap, ' '), colour);
    const auto value_width = width_before_notes(section);
    for (const auto& row : section.rows) {
      text += std::string(gap, ' ') + row.label + padding(row.label, label_width);
      text += painted(wrapped(row.value, value_column), row.tone, colour);
      if (!row.note.empty())
        text += padding(row.value, value_width) + wrapped(row.note, value_column + value_width + gap);
      text += '\n';
    }
  }
  return text;
}

std::string to_terminal(const Table& table, bool colour) {
  auto rows = table.rows;
  auto& titles = *rows.emplace(rows.begin());
  for (const auto& [title, align] : table.columns) titles.push_back({title});
  std::vector<std::size_t> widths(table.columns.size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], width_of(row[column].text));
  }

  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto& [words, tone] = row[column];
      const auto shown = &row == rows.data() ? painted(words, bold, colour) : painted(words, tone, colour);
      const auto spaces = padding(words, widths[column]);
      text += table.columns[column].second == Align::right ? spaces.substr(gap) + shown + spaces.substr(0, gap)
                                                           : shown + spaces;
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string to_paragraph(const Cell& sentence, std::string_view lead, bool colour) {
  return std::string{lead} + painted(wrapped(sentence.text, lead.size()), sentence.tone, colour) + '\n';
}

}  // namespace render
