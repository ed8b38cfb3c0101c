#include "evidence/csv/files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

// Fewer clashes than one in so many times are an hour that the clocks went back, or two exports that overlap.
constexpr std::size_t times_for_each_clash = 20;
constexpr int most_labels_added = 8;
constexpr std::size_t rows_between_reports = 100000;

template <typename Action>
void with_prefix(const std::string& prefix, Action action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    throw base::ParseError{prefix + error.what()};
  }
}

std::string prefix_for(const std::filesystem::path& path, const CsvOptions& options) {
  return options.paths.size() > 1 ? path.string() + ": " : "";
}

}  // namespace

CsvFiles::File::File(const std::filesystem::path& path, const CsvOptions& options, CsvCatalog& catalog)
    : prefix{prefix_for(path, options)}, records{path, options, catalog}, spelling{records, catalog, options} {}

CsvFiles::CsvFiles(const CsvOptions& options, Observer& observer) : options_{options}, observer_{observer} {
  for (const auto& path : options.paths)
    with_prefix(prefix_for(path, options), [&] { files_.emplace_back(path, options, catalog_); });
  read_outline();
  for (int added = 0; added < most_labels_added; ++added) {
    SeriesId series = 0;
    while (series < catalog_.series().size() && !clashes_throughout(series)) ++series;
    if (series == catalog_.series().size() || !tell_apart(series)) break;
    catalog_ = {};
    for (auto& file : files_) file.records.forget_series();
    read_outline();
  }
  require_what_flags_name();
}

void CsvFiles::each(const Visit& visit) {
  std::size_t rows = 0;
  for (auto& file : files_) {
    with_prefix(file.prefix, [&] {
      file.records.each([&](const CsvRecord& record) {
        visit(file, file.spelling.date_in(record.time), record);
        if (++rows % rows_between_reports == 0) observer_.has_read("rows", rows, std::nullopt);
        return true;
      });
    });
  }
}

void CsvFiles::read_outline() {
  outline_.emplace(catalog_);
  each([&](const File& /*file*/, base::Date date, const CsvRecord& record) { outline_->add(date, record); });
  outline_->finish();
}

bool CsvFiles::clashes_throughout(SeriesId series) const {
  const auto& rows = outline_->rows_of(series);
  return rows.clashes.size() * times_for_each_clash > rows.times;
}

// A spreadsheet drops the seconds, and then the samples of one minute have one time.
bool CsvFiles::has_lost_seconds(SeriesId series) const {
  return outline_->rows_of(series).step == std::chrono::minutes{1} &&
         std::ranges::any_of(files_, [](const File& file) { return file.spelling.lacks_seconds(); });
}

// Holds two rows that clash against each other, and takes a column in which they differ for a label.
bool CsvFiles::tell_apart(SeriesId series) {
  const auto date = outline_->rows_of(series).clashes.front();
  for (auto& file : files_) {
    const CsvHeader* header = nullptr;
    std::vector<std::string> first;
    std::vector<CsvHeader::Place> differing;
    file.records.each([&](const CsvRecord& record) {
      if (record.values.front().first != series || file.spelling.date_in(record.time) != date) return true;
      const auto& cells = record.row->cells;
      if (std::exchange(header, record.header) != record.header) first = {cells.begin(), cells.end()};
      for (CsvHeader::Place place = 0; place < cells.size(); ++place) {
        if (cells[place] != first[place] && !header->is_claimed(place)) differing.push_back(place);
      }
      return differing.empty();
    });
    if (!differing.empty() && file.records.add_label(*header, differing)) return true;
  }
  return false;
}

void CsvFiles::require_what_flags_name() const {
  const auto require_column = [&](const std::string& column, std::string_view flag) {
    if (std::ranges::none_of(files_, [&](const File& file) { return file.records.named_columns().contains(column); }))
      throw base::ParseError{fmt::format("there is no column {}, which {} names", formats::in_quotes(column), flag)};
  };
  for (const auto& [column, value] : options_.where) require_column(column, "--csv.where");
  if (options_.group_column) require_column(*options_.group_column, "--group-by");
  std::set<std::string> found;
  std::vector<std::string> names;
  for (SeriesId id = 0; id < catalog_.series().size(); ++id) {
    const auto& name = catalog_.series()[id].name;
    if (outline_->has_values(id) && found.insert(base::lowercase(name)).second) names.push_back(name);
  }
  if (names.empty() && !options_.where.empty()) throw base::ParseError{"--csv.where leaves no row with a known signal"};
  names.insert(names.end(), catalog_.ignored().begin(), catalog_.ignored().end());
  for (const auto& [column, name] : options_.names) {
    if (column == Column::time || column == Column::host || column == Column::ignore) continue;
    if (found.contains(base::lowercase(name))) continue;
    throw base::ParseError{fmt::format(
        "no column or series {} has a value, though --csv.column gives it for {}; there are {}",
        formats::in_quotes(name), base::name_of(column), names.empty() ? "none" : formats::quoted_list(names))};
  }
}

bool CsvFiles::has_file_of_its_own(TargetId target) const {
  return std::ranges::any_of(files_, [&](const File& file) { return file.records.targets() == std::set{target}; });
}

std::string CsvFiles::host_column() const {
  const auto file = std::ranges::find_if(files_, [](const File& one) { return !one.records.host_column().empty(); });
  return file == files_.end() ? "host" : file->records.host_column();
}

std::optional<std::string> CsvFiles::clash_among(const std::vector<SeriesId>& all) const {
  const auto series =
      std::ranges::find_if(all, [&](SeriesId id) { return clashes_throughout(id) && !has_lost_seconds(id); });
  if (series == all.end()) return std::nullopt;
  const auto& clashes = outline_->rows_of(*series).clashes;
  return fmt::format(
      "rows with the same time disagree, first at {} UTC and {} times in all, and no column tells them apart; export "
      "one host, or add the column that names each row's host or database",
      formats::date_text(clashes.front()), clashes.size());
}

std::vector<Samples> CsvFiles::read_samples(const BinGrid& grid) {
  std::vector<Samples> all(catalog_.series().size());
  each([&](const File& file, base::Date date, const CsvRecord& record) {
    const auto first = record.values.front().first;
    if (std::ranges::binary_search(outline_->rows_of(first).clashes, date) && !has_lost_seconds(first)) return;
    const auto bin = grid.bin_of(date);
    const auto line = record.row->line;
    for (const auto& [series, cell] : record.values) {
      const auto& about = catalog_.series()[series];
      auto& samples = all.at(series);
      if (about.meaning.quantity == Quantity::text || samples.problem) continue;
      try {
        const auto [number, has_unit] = file.spelling.number_in(cell, about);
        samples.has_unit = samples.has_unit || has_unit;
        if (number > samples.highest) std::tie(samples.highest, samples.highest_line) = std::pair{number, line};
        if (bin) samples.add(*bin, date, has_unit ? number : number * about.meaning.per_second);
      } catch (const base::ParseError& error) {
        samples.problem = fmt::format("{}line {}: {}", file.prefix, line, error.what());
      }
    }
  });
  return all;
}

std::vector<std::string> CsvFiles::notes_on(const std::vector<SeriesId>& all) const {
  std::set<base::Date> left_out;
  bool are_averaged = false;
  for (const auto series : all) {
    const auto& clashes = outline_->rows_of(series).clashes;
    are_averaged = are_averaged || (!clashes.empty() && has_lost_seconds(series));
    if (!has_lost_seconds(series)) left_out.insert(clashes.begin(), clashes.end());
  }
  std::vector<std::string> notes;
  if (are_averaged) notes.emplace_back("The times have no seconds, so the rows of each minute were averaged.");
  if (!left_out.empty()) {
    notes.push_back(fmt::format(
        "Rows with the same time disagree, as when the clocks go back, and were left out: first at {} UTC, and at {} "
        "more times.",
        formats::date_text(*left_out.begin()), left_out.size() - 1));
  }
  const auto lacks_zone = [](const File& file) { return file.spelling.lacks_zone(); };
  if (!options_.utc_offset && std::ranges::any_of(files_, lacks_zone) && !std::ranges::all_of(files_, lacks_zone)) {
    notes.emplace_back(
        "One file's times have no zone, and were taken for UTC. If they are local, give --csv.utc-offset, or the files "
        "will not line up.");
  }
  return notes;
}

}  // namespace evidence
