#include "base/text.hpp"
#include "render/forecast/forecast.hpp"
#include "render/forecast/words.hpp"
#include "render/terminal/terminal.hpp"

namespace render {
namespace {

constexpr std::size_t longest_flag_line = 32;

// A long list of attack vectors is broken after a comma.
std::vector<std::string> lines_of_cell(const Cell& cell) {
  std::vector<std::string> lines;
  for (auto line : base::lines(cell.text)) {
    for (auto comma = line.rfind(',', longest_flag_line - 1);
         line.size() > longest_flag_line && comma != std::string_view::npos;
         comma = line.rfind(',', longest_flag_line - 1)) {
      lines.emplace_back(line.substr(0, comma + 1));
      line.remove_prefix(comma + 1);
    }
    lines.emplace_back(line);
  }
  return lines;
}

// A row for each line of its cells, and an empty one between options.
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

std::string to_text(const model::Forecast& forecast, bool colour) {
  std::vector<std::string> passages;
  for (const auto& sentence : forecast_lead(forecast)) passages.push_back(to_paragraph({sentence}, "", colour));
  passages.push_back(to_terminal(with_one_line_cells(forecast_table(forecast)), colour));
  for (const auto& option : forecast.options)
    passages.push_back(option.reboot.flags + "\n" + to_paragraph({option_text(option)}, "  ", colour));
  for (const auto& note : forecast_notes(forecast)) passages.push_back(to_paragraph({note}, "", colour));
  return base::join(passages, "\n");
}

}  // namespace render
