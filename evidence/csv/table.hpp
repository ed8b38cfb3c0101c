#pragma once

#include "base/errors.hpp"
#include "evidence/csv/header.hpp"

namespace evidence {

// A fault of one row alone.
struct BadRow : base::ParseError {
  using base::ParseError::ParseError;
};

// Finds a file's separator and header, and tells its data from titles, totals and further headers.
// Everything throws base::ParseError.
class CsvTable {
 public:
  using Visit = std::function<bool(const CsvHeader&, const CsvRow&)>;

  // Says whether to read on after a bad row, whose error it gets.
  using Excuse = std::function<bool(const CsvHeader&, const CsvRow&, const std::string&)>;

  CsvTable(const std::filesystem::path& path, const CsvOptions& options, std::size_t most_rows, Excuse excuse);

  // Visits each row of data, which is as wide as its header, until `visit` returns false. A header stays where it is
  // for as long as the table does. What `visit` throws gets the line's number.
  void each(const Visit& visit);

  [[nodiscard]] char separator() const { return separator_; }

 private:
  void find_header();
  void drop_loads_that_are_words(CsvHeader& header) const;
  const CsvHeader& keep(CsvHeader header);
  bool is_data(const CsvRow& row, const CsvHeader*& header);

  const CsvOptions& options_;
  std::size_t most_rows_;
  Excuse excuse_;
  CsvFile file_;
  char separator_ = ',';
  bool is_from_sadf_ = false;
  std::size_t header_line_ = 0;
  const CsvHeader* first_header_ = nullptr;
  std::map<std::vector<std::string>, CsvHeader> headers_;
};

}  // namespace evidence
