#include "render/terminal/table.hpp"

#include "base/text.hpp"

namespace render {
namespace {

constexpr std::size_t longest_cell_line = 32;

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

}  // namespace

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

}  // namespace render
