#pragma once

#include <list>

#include "evidence/csv/outline.hpp"
#include "evidence/csv/spelling.hpp"
#include "evidence/source.hpp"

namespace evidence {

// All the files of --csv as one set of series. They are read twice, so that only the bins around a patch are kept.
// Everything throws base::ParseError.
class CsvFiles {
 public:
  // The first reading.
  CsvFiles(const CsvOptions& options, Observer& observer);

  [[nodiscard]] const CsvOutline& outline() const { return *outline_; }
  [[nodiscard]] const CsvCatalog& catalog() const { return catalog_; }
  [[nodiscard]] bool has_file_of_its_own(TargetId target) const;
  [[nodiscard]] std::string host_column() const;
  // Why the rows of these series cannot be used, and what was done about those that clash.
  [[nodiscard]] std::optional<std::string> clash_among(const std::vector<SeriesId>& all) const;
  [[nodiscard]] std::vector<std::string> notes_on(const std::vector<SeriesId>& all) const;

  // The second reading. It returns the samples of each series.
  std::vector<Samples> read_samples(const BinGrid& grid);

 private:
  struct File {
    File(const std::filesystem::path& path, const CsvOptions& options, CsvCatalog& catalog);

    std::string prefix;  // of its errors, where there are several files
    CsvRecords records;
    CsvSpelling spelling;
  };
  using Visit = std::function<void(const File&, base::Date, const CsvRecord&)>;

  void each(const Visit& visit);
  void read_outline();
  [[nodiscard]] bool clashes_throughout(SeriesId series) const;
  [[nodiscard]] bool has_lost_seconds(SeriesId series) const;
  bool tell_apart(SeriesId series);
  void require_what_flags_name() const;

  const CsvOptions& options_;
  Observer& observer_;
  CsvCatalog catalog_;
  std::list<File> files_;
  std::optional<CsvOutline> outline_;
};

}  // namespace evidence
