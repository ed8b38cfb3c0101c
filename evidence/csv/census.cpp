#include "evidence/csv/census.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "evidence/csv/numbers.hpp"

namespace evidence {
namespace {

constexpr std::size_t most_values_of_a_label = 10000;
constexpr std::size_t most_cells_kept = 500000;
constexpr std::size_t longest_label = 1000;

bool is_figure(std::string_view cell) {
  return std::ranges::any_of(base::all_of<DecimalMark>(), [&](DecimalMark mark) {
    return parse_cell(cell, Quantity::cpu_time, mark) || parse_cell(cell, Quantity::rate, mark);
  });
}

}  // namespace

CsvCensus::CsvCensus(CsvTable& table, const CsvOptions& options) : options_{options} {
  table.each([&](const CsvHeader& header, const CsvRow& row) {
    auto& [columns, rows] = sections_[&header];
    if (rows++ == 0) {
      for (Place place = 0; place < header.names.size(); ++place)
        columns.push_back({.is_label = !header.is_claimed(place)});
    }
    for (Place place = 0; place < columns.size(); ++place) count(columns[place], row.cells[place]);
    return true;
  });
}

void CsvCensus::count(Tally& tally, std::string_view cell) {
  if (!tally.is_label || tally.cells.contains(cell)) return;
  const bool is_number = is_figure(cell);
  tally.has_words = tally.has_words || (!is_number && !means_no_value(cell));
  tally.cells.emplace(cell);
  tally.is_label = tally.cells.size() <= most_values_of_a_label && ++cells_kept_ <= most_cells_kept &&
                   cell.size() <= longest_label && (tally.has_words || !is_number || base::to_number<long>(cell));
  if (!tally.is_label) cells_kept_ -= std::exchange(tally.cells, {}).size() - 1;
}

std::optional<CsvCensus::LongForm> CsvCensus::long_form_of(const CsvHeader& header) const {
  const auto& columns = sections_.at(&header).columns;
  LongForm form;
  std::vector<Place> others;
  std::vector<Place> figures;
  for (Place place = 0; place < columns.size(); ++place) {
    if (header.is_claimed(place) || header.names[place].empty()) continue;
    const auto& tally = columns[place];
    const bool names_series = std::ranges::any_of(tally.cells, [&](const std::string& cell) {
      const auto meaning = meaning_of(cell, options_);
      return meaning && (meaning->is_given || !is_label_column(header.names[place]));
    });
    if (names_series) {
      form.names.push_back(place);
    } else if (tally.has_words || is_label_column(header.names[place])) {
      others.push_back(place);
    } else if (!tally.is_label || tally.cells.size() > 1) {
      figures.push_back(place);
    }
  }
  if (!header.long_value && (form.names.empty() || figures.size() != 1)) return std::nullopt;
  form.value = header.long_value ? *header.long_value : figures.front();

  const auto variety = [&](Place place) { return std::pair{columns[place].has_words, columns[place].cells.size()}; };
  std::ranges::stable_sort(form.names, std::greater{}, variety);
  // No name is known, and the error will list those that there are.
  if (form.names.empty() && !others.empty() &&
      !std::ranges::any_of(header.values, [](const auto& value) { return value.second.part != Part::kernel; })) {
    form.names.push_back(std::ranges::max(others, {}, variety));
  }
  return form.names.empty() ? std::nullopt : std::optional{form};
}

std::optional<CsvCensus::Place> CsvCensus::likeliest_label(const CsvHeader& header, std::vector<Place> places) const {
  const auto& section = sections_.at(&header);
  std::erase_if(places, [&](Place place) {
    const auto& tally = section.columns[place];
    return !tally.is_label || (!tally.has_words && 3 * tally.cells.size() > section.rows);
  });
  if (places.empty()) return std::nullopt;
  return std::ranges::min(places, {}, [&](Place place) {
    return std::pair{!section.columns[place].has_words, section.columns[place].cells.size()};
  });
}

}  // namespace evidence
