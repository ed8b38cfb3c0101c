#pragma once

#include "evidence/csv/rows.hpp"
#include "evidence/csv/vocabulary.hpp"

namespace evidence {

// What the cells of a row mean, as far as the names above them tell.
struct CsvHeader {
  using Place = std::size_t;

  // Nothing unless a column is the time's, by its name or else by its cell in `first_row`, if that is given.
  static std::optional<CsvHeader> from(const CsvRow& row, const CsvRow* first_row, const CsvOptions& options);

  [[nodiscard]] bool has_signal() const;
  [[nodiscard]] bool is_claimed(Place place) const;  // as the time, the host or a value

  std::vector<std::string> names;
  Place time = 0;
  std::optional<Place> day;  // where the date has a column of its own
  std::optional<Place> host;
  std::vector<Place> whereabouts;  // of that host, such as its cluster
  std::vector<std::pair<Place, CellMeaning>> values;
  // In a long file each row has one value, and other cells say what of. Only the rows can tell which cells.
  std::optional<Place> long_value;
  std::optional<Place> long_name;  // sadf's, where it is known without them
};

}  // namespace evidence
