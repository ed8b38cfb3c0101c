#pragma once

#include <deque>
#include <set>
#include <tuple>

#include "evidence/csv/vocabulary.hpp"
#include "evidence/host_id.hpp"

namespace evidence {

using TargetId = std::size_t;
using SeriesId = std::size_t;

// One column of a wide file, or one name in a long one, for one target and one value of each label.
struct CsvSeries {
  TargetId target = 0;
  std::string name;
  std::vector<std::pair<std::string, std::string>> labels;  // a column, and its value
  CellMeaning meaning;
};

// The rows that agree in their host and its place.
struct CsvTarget {
  Labels labels;
  std::string group;
  Labels traits;                       // the words in its other columns, such as its role
  std::optional<std::string> bad_row;  // the first
  std::vector<SeriesId> series;
};

// The targets and the series of all files together, in the order in which they were met.
class CsvCatalog {
 public:
  TargetId add_target(const Labels& labels);
  SeriesId add_series(const CsvSeries& series);
  void ignore(std::string_view name);

  [[nodiscard]] CsvTarget& target(TargetId id) { return targets_.at(id); }
  [[nodiscard]] const std::vector<CsvTarget>& targets() const { return targets_; }
  [[nodiscard]] const std::deque<CsvSeries>& series() const { return series_; }
  [[nodiscard]] const std::vector<SeriesId>& series_of(TargetId id) const { return targets_.at(id).series; }
  [[nodiscard]] const std::vector<std::string>& ignored() const { return ignored_; }

 private:
  std::vector<CsvTarget> targets_;
  std::map<Labels, TargetId> target_ids_;
  std::deque<CsvSeries> series_;
  std::map<std::tuple<TargetId, Part, std::string, decltype(CsvSeries::labels)>, SeriesId> series_ids_;
  std::vector<std::string> ignored_;
  std::set<std::string, std::less<>> ignored_names_;
};

}  // namespace evidence
