#include "render/terminal/terminal.hpp"

#include "base/text.hpp"
#include "render/terminal/table.hpp"

namespace render {
namespace {

constexpr std::size_t most_rows_on_a_terminal = 20;
constexpr std::string_view indentation = "  ";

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
