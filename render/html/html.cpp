#include "render/html/html.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "render/html/style.hpp"
#include "render/words/commands.hpp"

namespace render {
namespace {

constexpr std::size_t most_columns_on_a_phone = 4;

std::string prose_html(std::string_view sentences) {
  std::string html;
  for (const auto& [text, is_command] : phrases_in(sentences))
    html += is_command ? "<code>" + escaped(text.substr(1, text.size() - 2)) + "</code>" : escaped(text);
  return html;
}

std::string value_html(const Row& row) {
  auto html = fmt::format(R"(<span class="{}">{}</span>)", base::name_of(row.tone), prose_html(row.value));
  if (row.bar) html += fmt::format(R"(<span class="bar"><i style="width: {:.1f}%"></i></span>)", 100 * *row.bar);
  return row.note.empty() ? html : html + fmt::format(" <span class=\"note\">{}</span>", prose_html(row.note));
}

}  // namespace

std::string anchor_of(std::string_view title) {
  auto anchor = base::lowercase(title);
  std::ranges::replace(anchor, ' ', '-');
  return escaped(anchor);
}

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
  return fmt::format("<footer class=\"note\">mitigation_exporter {}</footer>\n</html>\n", version);
}

std::string note_html(std::string_view text) {
  return text.empty() ? "" : fmt::format("<p class=\"note\">{}</p>\n", prose_html(text));
}

std::string notice_html(std::string_view text) { return fmt::format("<p class=\"notice\">{}</p>\n", prose_html(text)); }

std::string answer_html(std::string_view text) { return fmt::format("<p class=\"answer\">{}</p>\n", prose_html(text)); }

std::string next_step_html(std::string_view text) {
  return fmt::format("<div class=\"todo\"><h2>What to do</h2>\n<p>{}</p></div>\n", prose_html(text));
}

std::string to_html(const std::vector<Card>& cards) {
  std::string html = "<div class=\"cards\">\n";
  for (const auto& [row, section] : cards) {
    html += fmt::format("<a{}>{}<b class=\"{}\">{}</b><div class=\"note\">{}</div></a>\n",
                        section.empty() ? "" : " href=\"#" + anchor_of(section) + "\"", escaped(row.label),
                        base::name_of(row.tone), escaped(row.value), prose_html(row.note));
  }
  return html + "</div>\n";
}

std::string to_html(const Section& section) {
  auto html = fmt::format("<h2 id=\"{}\">{}</h2>\n{}<dl>\n", anchor_of(section.title), escaped(section.title),
                          note_html(section.intro));
  for (const auto& row : section.rows)
    html += fmt::format("<dt>{}</dt><dd>{}</dd>\n", escaped(row.label), value_html(row));
  return html + "</dl>\n";
}

std::string to_html(const Table& table) {
  const auto side = [&](std::size_t column) { return table.columns[column].second == Align::right ? "right" : "left"; };
  // On a phone, each cell of a table with many columns stands under its own title.
  std::string html = table.columns.size() > most_columns_on_a_phone ? "<table class=\"many\">\n<tr>" : "<table>\n<tr>";
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    html += fmt::format(R"(<th class="{}">{}</th>)", side(column), escaped(table.columns[column].first));
  }
  for (const auto& row : table.rows) {
    html += "</tr>\n<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      html += fmt::format(R"(<td class="{} {}" data-title="{}">{}</td>)", side(column), base::name_of(row[column].tone),
                          escaped(table.columns[column].first), escaped(row[column].text));
    }
  }
  return html + "</tr>\n</table>\n";
}

std::string list_html(const std::vector<std::string>& items) {
  std::string html;
  for (const auto& item : items) html += fmt::format("<li>{}</li>\n", prose_html(item));
  return html.empty() ? html : "<ul>\n" + html + "</ul>\n";
}

}  // namespace render
