#pragma once

#include <deque>
#include <set>
#include <tuple>

#include "evidence/csv/vocabulary.hpp"

namespace evidence {

using HostId = std::size_t;
using SeriesId = std::size_t;

// One column of a wide file, or one name in a long one, for one host and one value of each label.
struct CsvSeries {
  HostId host = 0;
  std::string name;
  std::vector<std::pair<std::string, std::string>> labels;  // a column, and its value
  Meaning meaning;
};

struct CsvHost {
  std::string name;
  std::string group;
  std::optional<std::string> bad_row;  // the first
  std::vector<SeriesId> series;
};

// The hosts and the series of all files together, in the order in which they were met.
class CsvCatalog {
 public:
  HostId add_host(std::string_view name);
  SeriesId add_series(const CsvSeries& series);
  void ignore(std::string_view name);

  [[nodiscard]] CsvHost& host(HostId id) { return hosts_.at(id); }
  [[nodiscard]] const std::vector<CsvHost>& hosts() const { return hosts_; }
  [[nodiscard]] const std::deque<CsvSeries>& series() const { return series_; }
  [[nodiscard]] const std::vector<SeriesId>& series_of(HostId host) const { return hosts_.at(host).series; }
  [[nodiscard]] const std::vector<std::string>& ignored() const { return ignored_; }

 private:
  std::vector<CsvHost> hosts_;
  std::map<std::string, HostId, std::less<>> host_ids_;
  std::deque<CsvSeries> series_;
  std::map<std::tuple<HostId, Part, std::string, decltype(CsvSeries::labels)>, SeriesId> series_ids_;
  std::vector<std::string> ignored_;
  std::set<std::string, std::less<>> ignored_names_;
};

}  // namespace evidence
