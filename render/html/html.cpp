#include "render/html/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "render/document/phrases.hpp"
#include "render/html/style.hpp"
#include "render/html/svg.hpp"

namespace render {
namespace {

constexpr std::size_t most_columns_on_a_phone = 4;
constexpr std::size_t most_rows_on_a_page = 200;

std::string anchor_of(std::string_view title) {
  auto anchor = base::lowercase(title);
  std::ranges::replace(anchor, ' ', '-');
  return escaped(anchor);
}

std::string prose_html(std::string_view sentences) {
  std::string html;
  for (const auto& [text, is_command] : phrases_in(sentences))
    html += is_command ? "<code>" + escaped(text.substr(1, text.size() - 2)) + "</code>" : escaped(text);
  return html;
}

std::string block_html(const Paragraph& paragraph) {
  if (paragraph.text.empty()) return {};
  using enum Paragraph::Role;
  static const std::map<Paragraph::Role, std::string_view> classes{
      {plain, "plain"}, {note, "note"}, {answer, "answer"}, {notice, "notice"}, {byline, "note"}};
  return fmt::format("<p class=\"{}\">{}</p>\n", classes.at(paragraph.role), prose_html(paragraph.text));
}

std::string note_html(const std::string& text) { return block_html(Paragraph{text, Paragraph::Role::note}); }

std::string block_html(const List& list) {
  std::string html;
  for (const auto& item : list.items) html += fmt::format("<li>{}</li>\n", prose_html(item));
  return html.empty() ? html : "<ul>\n" + html + "</ul>\n";
}

std::string block_html(const Definitions& definitions) {
  List list;
  for (const auto& [term, text] : definitions.items) list.items.push_back(fmt::format("{}: {}", term, text));
  return block_html(list);
}

std::string value_html(const Row& row) {
  auto html = fmt::format(R"(<span class="{}">{}</span>)", base::name_of(row.tone), prose_html(row.value));
  if (row.bar) {
    const auto piece = [](std::string_view look, double length) {
      return fmt::format(R"(<i class="{}" style="width: {:.1f}%"></i>)", look, 100 * std::abs(length));
    };
    const auto change = row.bar_change == 0 ? "" : piece(row.bar_change > 0 ? "added" : "saved", row.bar_change);
    html += fmt::format(R"(<span class="bar">{}{}</span>)", piece(change.empty() ? "part" : "kept", *row.bar), change);
  }
  return row.note.empty() ? html : html + fmt::format(" <span class=\"note\">{}</span>", prose_html(row.note));
}

std::string block_html(const Section& section) {
  if (section.rows.empty()) return {};
  auto html = fmt::format("<h2 id=\"{}\">{}</h2>\n{}<dl>\n", anchor_of(section.title), escaped(section.title),
                          note_html(section.intro));
  for (const auto& row : section.rows)
    html += fmt::format("<dt>{}</dt><dd>{}</dd>\n", escaped(row.label), value_html(row));
  return html + "</dl>\n";
}

// A browser finds its own places to break a cell, and would take the one between a hyphen and the name that it marks.
std::string run_together(std::string_view tall_cell) {
  std::vector<std::string> lines;
  for (const auto line : base::lines(tall_cell)) {
    const bool marks_a_name =
        line.size() > 1 && line[0] == '-' && std::isalpha(static_cast<unsigned char>(line[1])) != 0;
    lines.push_back(marks_a_name ? "−" + std::string{line.substr(1)} : std::string{line});
  }
  return base::join(lines, " ");
}

std::string block_html(const Table& table) {
  const auto side = [&](std::size_t column) { return table.columns[column].second == Align::right ? "right" : "left"; };
  // On a phone, each cell of a table with many columns stands under its own title.
  auto html = fmt::format("<div class=\"{}\"><table{}>\n<tr>", table.has_tall_cells ? "wide tall" : "wide",
                          table.columns.size() > most_columns_on_a_phone ? " class=\"many\"" : "");
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    html += fmt::format(R"(<th class="{}">{}</th>)", side(column), escaped(table.columns[column].first));
  }
  for (const auto& row : table.rows) {
    html += "</tr>\n<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto& [text, tone] = row[column];
      html +=
          fmt::format(R"(<td class="{} {}" data-title="{}">{}</td>)", side(column), base::name_of(tone),
                      escaped(table.columns[column].first), escaped(table.has_tall_cells ? run_together(text) : text));
    }
  }
  return html + "</tr>\n</table></div>\n";
}

std::string block_html(const Cards& cards) {
  std::string html;
  for (const auto& [row, section] : cards) {
    html += fmt::format("<a{}>{}<b class=\"{}\">{}</b><div class=\"note\">{}</div></a>\n",
                        section.empty() ? "" : " href=\"#" + anchor_of(section) + "\"", escaped(row.label),
                        base::name_of(row.tone), escaped(row.value), prose_html(row.note));
  }
  return html.empty() ? html : "<div class=\"cards\">\n" + html + "</div>\n";
}

std::string block_html(const Charts& charts) {
  std::string html;
  for (const auto& chart : charts.charts) html += figure_html(chart);
  return html.empty() ? html : note_html(charts.note) + "<div class=\"charts\">\n" + html + "</div>\n";
}

std::string passage_html(const Passage& passage) {
  std::string body;
  for (const auto& block : blocks_shown(passage, most_rows_on_a_page))
    body += std::visit([](const auto& one) { return block_html(one); }, block);
  if (body.empty()) return {};

  const auto anchor = anchor_of(passage.title);
  const auto heading = [&](int level) {
    return passage.title.empty() ? ""
                                 : fmt::format("<h{0} id=\"{1}\">{2}</h{0}>\n", level, anchor, escaped(passage.title));
  };
  switch (passage.look) {
    case Passage::Look::major:
      return heading(2) + body;
    case Passage::Look::minor:
      return heading(3) + body;
    case Passage::Look::key:
      return fmt::format("<div class=\"note key\">{}</div>\n", body);
    case Passage::Look::box:
      return fmt::format("<div class=\"todo\">{}{}</div>\n", heading(2), body);
    case Passage::Look::warning:
      return fmt::format("<div class=\"notice\">{}{}</div>\n", heading(2), body);
    case Passage::Look::folded:
    case Passage::Look::unfolded:
      break;
  }
  return fmt::format("<details id=\"{}\"{}><summary><h3>{}</h3></summary>\n{}</details>\n", anchor,
                     passage.look == Passage::Look::unfolded ? " open" : "", escaped(passage.title), body);
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : base::to_printable(text)) {
    if (base::contains("&<>\"'", {&letter, 1})) {
      html += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      html += letter;
    }
  }
  return html;
}

std::string page_head(std::string_view title) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
)",
                     escaped(title), page_style);
}

std::string page_foot(std::string_view version) {
  return fmt::format("<footer class=\"note\">mitigation_exporter {}</footer>\n</html>\n", escaped(version));
}

std::string to_html(const Passages& passages) {
  std::string html;
  for (const auto& passage : passages) html += passage_html(passage);
  return html;
}

std::string to_page(const Document& document, std::string_view version) {
  return page_head(document.title) + to_html(document.passages) + page_foot(version);
}

}  // namespace render
