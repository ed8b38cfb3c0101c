#pragma once

#include <list>

#include "evidence/csv/outline.hpp"
#include "evidence/csv/spelling.hpp"
#include "evidence/series/samples.hpp"
#include "model/comparison/input.hpp"

namespace evidence {

// All the files of --csv as one set of series. They are read twice, so that only the bins around a patch are kept.
// Everything throws base::ParseError.
class CsvFiles {
 public:
  // The first reading.
  explicit CsvFiles(const CsvOptions& options);

  [[nodiscard]] const CsvOutline& outline() const { return *outline_; }
  [[nodiscard]] const std::vector<CsvHost>& hosts() const { return catalog_.hosts(); }
  // Of the only host, where the files are not a fleet's.
  [[nodiscard]] std::optional<std::string> host_name() const;
  void require_readable(HostId host) const;

  // The second reading.
  void keep(const BinGrid& grid);
  [[nodiscard]] std::pair<model::Intervals, model::Input> signals(HostId host) const;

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
  void add_value(const File& file, const CsvRecord& record, SeriesId series, std::string_view cell,
                 std::optional<base::Date> bin, base::Date date);
  [[nodiscard]] std::vector<std::string> notes_on(HostId host) const;

  const CsvOptions& options_;
  CsvCatalog catalog_;
  std::list<File> files_;
  std::optional<CsvOutline> outline_;
  BinGrid grid_;
  std::vector<CsvSamples> samples_;
};

}  // namespace evidence
