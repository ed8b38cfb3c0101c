#include "evidence/csv/header.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "evidence/host_id.hpp"

namespace evidence {
namespace {

using Place = CsvHeader::Place;

template <typename Predicate>
std::optional<Place> first_place(const CsvRow& row, Predicate fits) {
  const auto found = std::ranges::find_if(row.cells, fits);
  return found == row.cells.end() ? std::nullopt : std::optional{static_cast<Place>(found - row.cells.begin())};
}

// The first word that names a column wins.
std::optional<Place> place_called(const CsvRow& row, std::string_view words) {
  for (const auto word : base::words(words)) {
    if (const auto place = first_place(row, [&](auto name) { return is_called(name, word); })) return place;
  }
  return std::nullopt;
}

// Any number could be Unix time, but only one in this century is likely to be.
bool is_recent_time(std::string_view cell) {
  constexpr std::chrono::sys_days earliest{std::chrono::year{2001} / 1 / 1};
  return formats::parse_date(cell, formats::DateOrder::day_first) > earliest ||
         formats::parse_date(cell, formats::DateOrder::month_first) > earliest;
}

bool find_time(CsvHeader& header, const CsvRow& row, const CsvRow* first_row, const CsvOptions& options) {
  std::optional<Place> time;
  if (options.names.contains(Column::time)) {
    time = first_place(row, [&](auto name) { return column_given(name, options) == Column::time; });
  }
  if (!time) {
    if (place_called(row, "time")) header.day = place_called(row, "date day");
    time = place_called(row, "time timestamp datetime timeutc timestamputc clock ts unixtime epoch date");
  }
  if (!time && first_row != nullptr && !first_place(row, is_recent_time))
    time = first_place(*first_row, is_recent_time);
  header.time = time.value_or(0);
  return time && time < row.cells.size();
}

}  // namespace

std::optional<CsvHeader> CsvHeader::from(const CsvRow& row, const CsvRow* first_row, const CsvOptions& options) {
  CsvHeader header;
  if (row.cells.size() < 2 || !find_time(header, row, first_row, options)) return std::nullopt;
  header.names = {row.cells.begin(), row.cells.end()};
  header.host = first_place(row, [&](auto name) { return is_host_column(name, options); });
  for (Place place = 0; place < row.cells.size(); ++place) {
    if (header.host && std::ranges::count(base::words(place_labels), base::lowercase(row.cells[place])) > 0)
      header.whereabouts.push_back(place);
    const auto meaning = meaning_of(row.cells[place], options);
    if (meaning && place != header.time) header.values.emplace_back(place, *meaning);
  }
  const auto value = place_called(row, "value valueavg val metricvalue countervalue average avg mean");
  if (value && !header.is_claimed(*value)) header.long_value = value;

  // Beside the CPU's modes, a column called "cpu" is as likely its number.
  const auto has = [&](Part part) {
    return std::ranges::any_of(header.values, [&](const auto& one) { return one.second.part == part; });
  };
  if ((has(Part::user) && has(Part::system)) || has(Part::idle) || (header.long_value && row.cells.size() > 3)) {
    std::erase_if(header.values,
                  [&](const auto& one) { return !one.second.is_given && is_called(row.cells[one.first], "cpu"); });
  }
  // Beside the kernel's own column, a release is the application's.
  if (std::ranges::count(header.values, Part::kernel, [](const auto& one) { return one.second.part; }) > 1)
    std::erase_if(header.values, [&](const auto& one) { return is_called(row.cells[one.first], "release"); });
  return header;
}

bool CsvHeader::has_signal() const {
  return long_value || std::ranges::any_of(values, [](const auto& one) { return one.second.part != Part::kernel; });
}

bool CsvHeader::is_claimed(Place place) const {
  return place == time || place == day || place == host || place == long_value ||
         std::ranges::count(whereabouts, place) > 0 ||
         std::ranges::binary_search(values, place, {}, &decltype(values)::value_type::first);
}

}  // namespace evidence
