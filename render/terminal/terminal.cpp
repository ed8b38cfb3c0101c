#include "render/terminal/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "render/document/phrases.hpp"

namespace render {
namespace {

constexpr std::size_t most_rows_on_a_terminal = 20;
constexpr std::size_t line_width = 100;
constexpr std::size_t longest_cell_line = 32;
constexpr std::size_t column_gap = 2;
constexpr std::string_view indentation = "  ";

// The terminal's code for a colour or a weight. It is empty for none.
using Paint = std::string_view;

struct Palette {
  bool has_colour = false;

  [[nodiscard]] Paint bold() const { return has_colour ? "1" : ""; }
  [[nodiscard]] Paint of(Tone tone) const {
    static const std::map<Tone, Paint> codes{
        {Tone::plain, ""}, {Tone::good, "32"}, {Tone::warning, "33"}, {Tone::bad, "31"}};
    return has_colour ? codes.at(tone) : "";
  }
};

std::string painted(const std::string& printable, Paint paint) {
  return paint.empty() ? printable : fmt::format("\x1b[{}m{}\x1b[0m", paint, printable);
}

std::size_t width_of(std::string_view text) {
  const auto starts_a_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; };
  return static_cast<std::size_t>(std::ranges::count_if(base::to_printable(text), starts_a_letter));
}

std::string padding(std::string_view text, std::size_t width) {
  std::string spaces(width - width_of(text), ' ');
  return spaces;
}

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

// All of a document's text goes through this function or the next, which make it printable.
std::string one_line(std::string_view text, Paint paint = {}) { return painted(base::to_printable(text), paint); }

std::string wrapped(std::string_view text, std::size_t indent, Paint paint = {}) {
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

std::string paragraph_after(std::string_view lead, std::string_view text, Paint paint = {}) {
  return text.empty() ? "" : std::string{lead} + wrapped(text, lead.size(), paint) + '\n';
}

// Each of the parts ends its own last line.
std::string with_empty_lines_between(std::vector<std::string> parts) {
  std::erase(parts, "");
  return base::join(parts, "\n");
}

std::size_t widest_label(const Document& document) {
  std::size_t width = 0;
  for (const auto& passage : document.passages) {
    for (const auto& block : passage.blocks) {
      const auto* section = std::get_if<Section>(&block);
      if (section == nullptr) continue;
      for (const auto& row : section->rows) width = std::max(width, width_of(row.label));
    }
  }
  return width;
}

std::size_t width_before_notes(const Section& section) {
  std::size_t width = 0;
  for (const auto& row : section.rows) {
    if (!row.note.empty()) width = std::max(width, width_of(row.value));
  }
  return width;
}

// A long line, such as a list of attack vectors, is broken after a comma.
std::vector<std::string> lines_of_cell(const Cell& cell) {
  std::vector<std::string> lines;
  for (auto line : base::lines(cell.text)) {
    for (auto comma = line.rfind(',', longest_cell_line - 1);
         line.size() > longest_cell_line && comma != std::string_view::npos;
         comma = line.rfind(',', longest_cell_line - 1)) {
      lines.emplace_back(line.substr(0, comma + 1));
      line.remove_prefix(comma + 1);
    }
    lines.emplace_back(line);
  }
  return lines;
}

// A row for each line of its cells, and an empty one between the rows that were.
Table with_one_line_cells(const Table& table) {
  Table spread{table.columns};
  for (const auto& row : table.rows) {
    if (!spread.rows.empty()) spread.rows.emplace_back(row.size());
    const auto first = spread.rows.size();
    for (std::size_t column = 0; column < row.size(); ++column) {
      auto next = first;
      for (auto& line : lines_of_cell(row[column])) {
        if (next == spread.rows.size()) spread.rows.emplace_back(row.size());
        spread.rows[next++][column] = {std::move(line), row[column].tone};
      }
    }
  }
  return spread;
}

std::string table_text(const Table& table, Palette palette) {
  auto rows = table.has_tall_cells ? with_one_line_cells(table).rows : table.rows;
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
      const auto shown = one_line(words, &row == rows.data() ? palette.bold() : palette.of(tone));
      const auto spaces = padding(words, widths[column]);
      text += table.columns[column].second == Align::right ? spaces + shown : shown + spaces;
      text.append(column_gap, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

struct BlockWriter {
  Palette palette;
  std::size_t label_width = 0;

  std::string operator()(const Paragraph& paragraph) const {
    if (paragraph.role == Paragraph::Role::byline) return {};
    return paragraph_after("", paragraph.text,
                           palette.of(paragraph.role == Paragraph::Role::notice ? Tone::warning : Tone::plain));
  }

  std::string operator()(const List& list) const {
    std::string text;
    for (const auto& item : list.items) text += paragraph_after("- ", item);
    return text;
  }

  std::string operator()(const Definitions& definitions) const {
    std::vector<std::string> parts;
    parts.reserve(definitions.items.size());
    for (const auto& [term, text] : definitions.items)
      parts.push_back(one_line(term) + '\n' + paragraph_after(indentation, text));
    return with_empty_lines_between(std::move(parts));
  }

  std::string operator()(const Section& section) const {
    if (section.rows.empty()) return {};
    const auto value_column = indentation.size() + label_width + column_gap;
    const auto value_width = width_before_notes(section) + column_gap;
    auto text = one_line(section.title, palette.bold()) + '\n' + paragraph_after(indentation, section.intro);
    for (const auto& row : section.rows) {
      text.append(indentation).append(one_line(row.label)).append(padding(row.label, label_width + column_gap));
      text += wrapped(row.value, value_column, palette.of(row.tone));
      if (!row.note.empty()) text += padding(row.value, value_width) + wrapped(row.note, value_column + value_width);
      text += '\n';
    }
    return text;
  }

  std::string operator()(const Table& table) const { return table_text(table, palette); }
  std::string operator()(const Cards& /*cards*/) const { return {}; }
  std::string operator()(const Charts& /*charts*/) const { return {}; }
};

// Under a title, the blocks stand close together.
std::string passage_text(const Passage& passage, const BlockWriter& writer) {
  std::vector<std::string> blocks;
  for (const auto& block : blocks_shown(passage, most_rows_on_a_terminal)) blocks.push_back(std::visit(writer, block));
  if (passage.title.empty()) return with_empty_lines_between(std::move(blocks));
  const auto body = base::join(blocks, "");
  const auto tone = passage.look == Passage::Look::warning ? Tone::warning : Tone::plain;
  return body.empty() ? "" : one_line(passage.title + ":", writer.palette.of(tone)) + '\n' + body;
}

}  // namespace

std::string to_terminal(const Document& document, bool colour) {
  const BlockWriter writer{{colour}, widest_label(document)};
  std::vector parts{paragraph_after("", document.title, writer.palette.of(document.tone))};
  for (const auto& passage : document.passages) parts.push_back(passage_text(passage, writer));
  return with_empty_lines_between(std::move(parts));
}

}  // namespace render
