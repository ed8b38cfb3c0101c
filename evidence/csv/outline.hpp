#pragma once

#include <cstdint>

#include "evidence/csv/records.hpp"
#include "model/comparison/windows.hpp"
#include "model/history/epoch.hpp"

namespace evidence {

// What the first reading finds of the rows' times, which may come in any order: the kernels, the end of the data, and
// the times at which two rows disagree.
class CsvOutline {
 public:
  explicit CsvOutline(const CsvCatalog& catalog) : catalog_{catalog} {}

  void add(base::Date date, const CsvRecord& record);
  // After the last row. It gives up the memory that grows with the rows.
  void finish();

  // What is known of the rows whose first value is this series'.
  struct Rows {
    std::size_t times = 0;
    std::vector<base::Date> clashes;  // in order
    base::Seconds step{1};
    model::Span seen;
    std::vector<std::pair<base::Date, std::uint32_t>> kernels;  // the first and the last row of each in turn
  };
  [[nodiscard]] const Rows& rows_of(SeriesId series) const { return rows_.at(series); }
  [[nodiscard]] bool has_values(SeriesId series) const { return has_values_.at(series); }

  // One epoch for each kernel of these series in turn, without intervals.
  [[nodiscard]] model::History epochs_of(const std::vector<SeriesId>& all) const;

  // Equal for two rows that say the same.
  static std::uint32_t fingerprint_of(const CsvRecord& record);

 private:
  struct Moment {
    base::Date date;
    std::uint32_t fingerprint = 0;
    std::uint32_t kernel = 0;  // from 1
  };

  std::uint32_t number_of(std::string_view kernel);
  static Rows rows_from(std::deque<Moment> moments);

  const CsvCatalog& catalog_;
  std::deque<std::deque<Moment>> moments_;
  std::vector<bool> has_values_;
  std::vector<Rows> rows_;
  std::vector<std::string> kernels_;
  std::map<std::string, std::uint32_t, std::less<>> kernel_numbers_;
};

}  // namespace evidence
