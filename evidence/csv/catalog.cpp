#include "evidence/csv/catalog.hpp"

#include "base/text.hpp"

namespace evidence {

TargetId CsvCatalog::add_target(const Labels& labels) {
  const auto [known, is_new] = target_ids_.emplace(labels, targets_.size());
  if (is_new) targets_.push_back({labels});
  return known->second;
}

SeriesId CsvCatalog::add_series(const CsvSeries& series) {
  const auto [known, is_new] = series_ids_.try_emplace(
      {series.target, series.meaning.part, base::lowercase(series.name), series.labels}, series_.size());
  if (is_new) {
    series_.push_back(series);
    target(series.target).series.push_back(known->second);
  }
  return known->second;
}

void CsvCatalog::ignore(std::string_view name) {
  if (!name.empty() && ignored_names_.emplace(name).second) ignored_.emplace_back(name);
}

}  // namespace evidence
