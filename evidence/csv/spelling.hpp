#pragma once

#include "evidence/csv/numbers.hpp"
#include "evidence/csv/records.hpp"

namespace evidence {

// How one file writes its dates and numbers. Everything throws base::ParseError.
class CsvSpelling {
 public:
  // Reads as far as it takes to be sure. Where the whole file can be read in two ways, the error names the flag.
  CsvSpelling(CsvRecords& records, const CsvCatalog& catalog, const CsvOptions& options);

  [[nodiscard]] base::Date date_in(std::string_view time) const;
  [[nodiscard]] CellValue number_in(std::string_view cell, const CsvSeries& series) const;

  [[nodiscard]] bool lacks_seconds() const { return lacks_seconds_; }
  [[nodiscard]] bool lacks_zone() const { return lacks_zone_; }

 private:
  formats::DateOrder order_{};
  DecimalMark mark_{};
  std::optional<base::Seconds> utc_offset_;
  bool counts_days_ = false;  // as a spreadsheet does, in a cell that has lost its date format
  bool lacks_seconds_ = false;
  bool lacks_zone_ = false;
};

}  // namespace evidence
