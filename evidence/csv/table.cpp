#include "evidence/csv/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "evidence/csv/numbers.hpp"
#include "evidence/csv/other_formats.hpp"
#include "evidence/csv/sadf.hpp"

namespace evidence {
namespace {

constexpr std::size_t header_within = 100;
constexpr std::size_t most_headers = 1000;
constexpr std::size_t most_columns = 20000;

bool has_digit(std::string_view text) {
  return std::ranges::any_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

// A row that is empty, or a rule under the header.
bool is_decoration(const CsvRow& row) {
  return std::ranges::all_of(row.cells, [](std::string_view cell) { return base::trim(cell, "-+=: ").empty(); });
}

// A comment, or what a spreadsheet or a database's client puts under the data.
bool is_remark(const CsvRow& row) {
  const auto first = *std::ranges::find_if_not(row.cells, &std::string_view::empty);
  if (first.starts_with('#') || (first.starts_with('(') && first.ends_with("rows)"))) return true;
  if (has_digit(first.substr(0, 1))) return base::contains(first, " rows in set");
  const auto words = base::split(first, " :");
  return !words.empty() && is_called(words.front(), "total totals grand sum average avg mean median min max");
}

void require_as_wide_as(const CsvHeader& header, const CsvRow& row) {
  const auto used = [](const auto& cells) {
    const auto last = std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); });
    return static_cast<std::size_t>(cells.rend() - last);
  };
  if (row.cells.size() >= used(header.names) && used(row.cells) <= header.names.size()) return;
  throw BadRow{fmt::format("it has {} cells, and the header has {}", row.cells.size(), header.names.size())};
}

struct FoundHeader {
  char separator;
  std::size_t line;
  CsvHeader header;

  [[nodiscard]] auto merit() const { return std::pair{header.has_signal(), header.names.size()}; }
};

// The first that has a signal, or else the widest.
void look_for_header(const CsvFile& file, char separator, const CsvOptions& options, std::optional<FoundHeader>& best) {
  std::vector<std::string> above;
  std::size_t line_above = 0;
  const auto consider = [&](const CsvRow& row, const CsvRow* first_row) {
    if (row.cells.size() > most_columns) throw base::ParseError{"it has more than 20,000 columns"};
    auto header = CsvHeader::from(row, first_row, options);
    if (!header) return;
    FoundHeader found{separator, row.line, std::move(*header)};
    if (!best || (!best->header.has_signal() && found.merit() > best->merit())) best = std::move(found);
  };
  file.each_row(separator, [&](const CsvRow& row) {
    if (is_decoration(row)) return row.line < header_within;
    consider(row, nullptr);
    consider({line_above, {above.begin(), above.end()}}, &row);
    above = {row.cells.begin(), row.cells.end()};
    line_above = row.line;
    return row.line < header_within && !(best && best->header.has_signal());
  });
}

}  // namespace

CsvTable::CsvTable(const std::filesystem::path& path, const CsvOptions& options, std::size_t most_rows, Excuse excuse)
    : options_{options}, most_rows_{most_rows}, excuse_{std::move(excuse)}, file_{path} {
  const auto start = file_.first_bytes();
  if (const auto separator = SadfRows::separator_in(start); separator) {
    separator_ = *separator;
    is_from_sadf_ = true;
  } else if (const auto other = other_format_of(start)) {
    throw base::ParseError{*other};
  } else {
    find_header();
  }
}

void CsvTable::find_header() {
  std::optional<FoundHeader> best;
  std::vector<base::ParseError> errors;
  constexpr std::array separators{',', ';', '\t', '|'};
  for (const char separator : separators) {
    try {
      if (!best || !best->header.has_signal()) look_for_header(file_, separator, options_, best);
    } catch (const base::ParseError& error) {
      errors.push_back(error);  // with the wrong separator, sound quotes seem unclosed
    }
  }
  if (!best && errors.size() == separators.size()) throw base::ParseError{errors.front()};
  if (!best) {
    throw base::ParseError{
        "its first 100 lines have no header with a time column, between commas, semicolons, tabs or bars; add a first "
        "line that names the columns, such as time,system,user,tps or Zabbix's itemid,clock,value,ns"};
  }
  separator_ = best->separator;
  header_line_ = best->line;
  drop_loads_that_are_words(best->header);
  first_header_ = &keep(std::move(best->header));
}

// A column called "query" may hold names. One bad cell among numbers is an error, so all of the first rows must agree.
void CsvTable::drop_loads_that_are_words(CsvHeader& header) const {
  std::map<CsvHeader::Place, bool> has_only_words;
  file_.each_row(separator_, [&](const CsvRow& row) {
    const bool is_data = row.line > header_line_ && header.time < row.cells.size() && has_digit(row.cells[header.time]);
    for (const auto& [place, meaning] : header.values) {
      if (!is_data || place >= row.cells.size() || means_no_value(row.cells[place])) continue;
      auto& only = has_only_words.try_emplace(place, true).first->second;
      only = only && std::isalpha(static_cast<unsigned char>(row.cells[place].front())) != 0;
    }
    return row.line < header_line_ + header_within;
  });
  std::erase_if(header.values, [&](const auto& one) {
    return is_load(one.second.part) && !one.second.is_given && has_only_words[one.first];
  });
}

const CsvHeader& CsvTable::keep(CsvHeader header) {
  if (headers_.size() >= most_headers) throw base::ParseError{"it has more than 1,000 different headers"};
  return headers_.try_emplace(header.names, header).first->second;
}

void CsvTable::each(const Visit& visit) {
  const auto* header = first_header_;
  SadfRows sadf;
  CsvRow padded;
  std::size_t rows = 0;
  file_.each_row(separator_, [&](const CsvRow& row) {
    try {
      if (!is_from_sadf_ && (row.line <= header_line_ || !is_data(row, header))) return true;
      if (++rows > most_rows_) {
        throw base::ParseError{
            fmt::format("there are more than {} million rows; export a coarser step", most_rows_ / 1'000'000)};
      }
      if (is_from_sadf_) return sadf.read(row, visit);
      if (row.cells.size() == header->names.size()) return visit(*header, row);
      require_as_wide_as(*header, row);
      padded = row;
      padded.cells.resize(header->names.size());
      return visit(*header, padded);
    } catch (const base::ParseError& error) {
      const auto cause = fmt::format("line {}: {}", row.line, error.what());
      if (dynamic_cast<const BadRow*>(&error) != nullptr && !is_from_sadf_ && excuse_(*header, row, cause)) return true;
      throw base::ParseError{cause};
    }
  });
}

bool CsvTable::is_data(const CsvRow& row, const CsvHeader*& header) {
  const bool has_time = header->time < row.cells.size() && has_digit(row.cells[header->time]);
  if (has_time && row.cells.size() > 1 && !row.cells.front().starts_with('#')) return true;
  if (is_decoration(row)) return false;
  // Files that were joined each bring their own header.
  if (const auto known = headers_.find({row.cells.begin(), row.cells.end()}); known != headers_.end()) {
    header = &known->second;
    return false;
  }
  if (auto next = CsvHeader::from(row, nullptr, options_); next && next->has_signal()) {
    header = &keep(std::move(*next));
    return false;
  }
  return std::ranges::any_of(row.cells, has_digit) && !is_remark(row);  // a row of units has none
}

}  // namespace evidence
