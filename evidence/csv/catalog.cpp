#include "evidence/csv/catalog.hpp"

#include "base/text.hpp"

namespace evidence {

HostId CsvCatalog::add_host(std::string_view name) {
  const auto [known, is_new] = host_ids_.emplace(name, hosts_.size());
  if (is_new) hosts_.push_back({std::string{name}});
  return known->second;
}

SeriesId CsvCatalog::add_series(const CsvSeries& series) {
  const auto [known, is_new] = series_ids_.try_emplace(
      {series.host, series.meaning.part, base::lowercase(series.name), series.labels}, series_.size());
  if (is_new) {
    series_.push_back(series);
    host(series.host).series.push_back(known->second);
  }
  return known->second;
}

void CsvCatalog::ignore(std::string_view name) {
  if (!name.empty() && ignored_names_.emplace(name).second) ignored_.emplace_back(name);
}

}  // namespace evidence
