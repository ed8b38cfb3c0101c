#pragma once

#include <set>

#include "evidence/csv/table.hpp"

// What only the rows can tell of the columns that a header leaves unclaimed.

namespace evidence {

class CsvCensus {
 public:
  using Place = CsvHeader::Place;

  // Reads the whole table.
  CsvCensus(CsvTable& table, const CsvOptions& options);

  struct LongForm {
    std::vector<Place> names;  // the columns that say what a row's value is of, the most telling first
    Place value = 0;
  };
  // Nothing if the rows under this header are wide.
  [[nodiscard]] std::optional<LongForm> long_form_of(const CsvHeader& header) const;

  // Of these columns, the likeliest to be a label: it has few values, and they are words rather than numbers.
  [[nodiscard]] std::optional<Place> likeliest_label(const CsvHeader& header, std::vector<Place> places) const;

 private:
  struct Tally {
    std::set<std::string, std::less<>> cells;  // none once it is known to be no label
    bool is_label = true;
    bool has_words = false;
  };
  struct Section {
    std::vector<Tally> columns;
    std::size_t rows = 0;
  };

  void count(Tally& tally, std::string_view cell);

  const CsvOptions& options_;
  std::map<const CsvHeader*, Section> sections_;
  std::size_t cells_kept_ = 0;
};

}  // namespace evidence
