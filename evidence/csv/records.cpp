#include "evidence/csv/records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "evidence/csv/numbers.hpp"
#include "evidence/csv/sadf.hpp"

namespace evidence {
namespace {

struct Limits {
  std::size_t rows;
  std::size_t series;
};

Limits limits_of(const CsvOptions& options) {
  return options.is_fleet ? Limits{50'000'000, 400'000} : Limits{5'000'000, 20'000};
}

}  // namespace

CsvRecords::CsvRecords(const std::filesystem::path& path, const CsvOptions& options, CsvCatalog& catalog)
    : options_{options},
      catalog_{catalog},
      table_{path, options, limits_of(options).rows, std::bind_front(&CsvRecords::blame_host, this)} {}

void CsvRecords::each(const std::function<bool(const CsvRecord&)>& visit) {
  CsvRecord record;
  Layout* layout = nullptr;
  std::string day_and_time;
  table_.each([&](const CsvHeader& header, const CsvRow& row) {
    if (layout == nullptr || record.header != &header) layout = &layout_of(header);
    record.header = &header;
    record.row = &row;
    for (const auto& [place, wanted] : layout->filters) {
      if (!wanted.contains(row.cells[place])) return true;
    }
    record.time = row.cells[header.time];
    if (header.day) record.time = day_and_time.assign(row.cells[*header.day]).append(" ").append(record.time);
    record.values.clear();
    for (const auto& [place, series] : binding_of(header, *layout, row)) {
      if (!means_no_value(row.cells[place])) record.values.emplace_back(series, row.cells[place]);
    }
    return record.values.empty() || visit(record);
  });
}

bool CsvRecords::add_label(const CsvHeader& header, const std::vector<Place>& places) {
  const auto place = census().likeliest_label(header, places);
  return place && added_labels_.insert(header.names[*place]).second;
}

void CsvRecords::forget_series() {
  layouts_.clear();
  targets_.clear();
  bindings_ = 0;
}

CsvCensus& CsvRecords::census() { return census_ ? *census_ : census_.emplace(table_, options_); }

void CsvRecords::apply_flags(Layout& layout, Place place, const std::string& name) {
  for (const auto& [column, value] : options_.where) {
    if (base::lowercase(column) != base::lowercase(name)) continue;
    layout.filters[place].insert(value);
    named_columns_.insert(column);
  }
  if (options_.group_column && base::lowercase(*options_.group_column) == base::lowercase(name)) {
    layout.keys.push_back(*(layout.group = place));
    named_columns_.insert(*options_.group_column);
  }
}

CsvRecords::Layout& CsvRecords::layout_of(const CsvHeader& header) {
  if (const auto known = layouts_.find(&header); known != layouts_.end()) return known->second;
  Layout layout;
  if (header.long_name) {
    layout.long_form = {{*header.long_name}, *header.long_value};
  } else if (header.long_value || !header.has_signal()) {
    layout.long_form = census().long_form_of(header);
  }
  if (layout.long_form) layout.keys = layout.long_form->names;
  if (header.host) layout.keys.push_back(*header.host);
  layout.keys.insert(layout.keys.end(), header.whereabouts.begin(), header.whereabouts.end());

  for (Place place = 0; place < header.names.size(); ++place) {
    const auto& name = header.names[place];
    apply_flags(layout, place, name);
    const bool is_read = layout.long_form ? header.is_claimed(place) || place == layout.long_form->value
                                          : header.is_claimed(place) && place != header.long_value;
    if (is_read || std::ranges::count(layout.keys, place) > 0) continue;
    if (header.long_name || is_label_column(name) || added_labels_.contains(name)) {
      layout.labels.push_back(place);
      layout.keys.push_back(place);
    } else {
      layout.unread.push_back(place);
      if (!layout.filters.contains(place)) catalog_.ignore(name);
    }
  }
  return layouts_[&header] = std::move(layout);
}

const CsvRecords::Binding& CsvRecords::binding_of(const CsvHeader& header, Layout& layout, const CsvRow& row) {
  key_.clear();
  for (const auto place : layout.keys) key_.append(row.cells[place]).push_back('\0');
  if (const auto known = layout.bindings.find(key_); known != layout.bindings.end()) return known->second;
  auto binding = bind(header, layout, row);
  if (const auto most = limits_of(options_).series; ++bindings_ > most || catalog_.series().size() > most) {
    throw base::ParseError{
        fmt::format("there are more than {},000 series; export only those of CPU time and load", most / 1000)};
  }
  return layout.bindings[key_] = std::move(binding);
}

CsvRecords::Binding CsvRecords::bind(const CsvHeader& header, const Layout& layout, const CsvRow& row) {
  CsvSeries series{target_in(header, row)};
  if (layout.group && !row.cells[*layout.group].empty())
    catalog_.target(series.target).group = row.cells[*layout.group];
  for (const auto place : layout.labels) series.labels.emplace_back(header.names[place], row.cells[place]);
  std::ranges::sort(series.labels);

  Binding binding;
  const auto add = [&](Place place, std::string_view name, const CellMeaning& meaning) {
    series.name = name;
    series.meaning = meaning;
    binding.emplace_back(place, catalog_.add_series(series));
  };
  if (layout.long_form) {
    const auto [name, meaning] = name_in(header, layout.long_form->names, row);
    meaning ? add(layout.long_form->value, name, *meaning) : catalog_.ignore(name);
  }
  // A dashboard gives a series a second column of the same name when one of its labels changes, as at a reboot.
  std::map<std::string, int> namesakes;
  for (const auto& [place, meaning] : header.values) ++namesakes[base::lowercase(header.names[place])];
  for (const auto& [place, meaning] : header.values) {
    const bool has_namesake = namesakes.at(base::lowercase(header.names[place])) > 1;
    if (has_namesake) series.labels.emplace_back(column_label, std::to_string(place + 1));
    add(place, header.names[place], meaning);
    if (has_namesake) series.labels.pop_back();
  }
  // A row is known by its first series, which is to be one that is measured.
  std::stable_partition(binding.begin(), binding.end(),
                        [&](const auto& one) { return catalog_.series()[one.second].meaning.part != Part::kernel; });
  const auto is_cpu_time = [&](const auto& one) {
    return catalog_.series()[one.second].meaning.quantity == Quantity::cpu_time;
  };
  if (options_.is_fleet && std::ranges::any_of(binding, is_cpu_time)) keep_traits(header, layout, row, series.target);
  return binding;
}

// A cell of nothing but digits and marks is a measurement, and says nothing of what the host is.
void CsvRecords::keep_traits(const CsvHeader& header, const Layout& layout, const CsvRow& row, TargetId target) {
  auto& traits = catalog_.target(target).traits;
  for (const auto place : layout.unread) {
    const auto cell = row.cells[place];
    const bool is_number = base::trim(cell, "0123456789.,+-:% ").empty();
    if (!means_no_value(cell) && (!is_number || base::lowercase(header.names[place]) == "cpus"))
      traits.emplace(header.names[place], cell);
  }
  for (const auto place : header.whereabouts) traits.emplace(header.names[place], row.cells[place]);
  if (layout.group) traits.emplace(header.names[*layout.group], row.cells[*layout.group]);
}

TargetId CsvRecords::target_in(const CsvHeader& header, const CsvRow& row) {
  if (!header.host && options_.is_fleet) {
    throw base::ParseError{
        "no column names each row's host; add one that is called host, or name it with --csv.column host=NAME"};
  }
  Labels labels;
  const auto add = [&](const std::string& name, Place place) {
    if (place < row.cells.size() && !row.cells[place].empty()) labels[name] = row.cells[place];
  };
  if (header.host) add(instance_label, *header.host);
  for (const auto place : header.whereabouts) add(base::lowercase(header.names[place]), place);
  if (header.host) host_column_ = header.names[*header.host];
  return *targets_.insert(catalog_.add_target(labels)).first;
}

bool CsvRecords::blame_host(const CsvHeader& header, const CsvRow& row, const std::string& cause) {
  if (!options_.is_fleet || !header.host || *header.host >= row.cells.size()) return false;
  auto& bad_row = catalog_.target(target_in(header, row)).bad_row;
  if (!bad_row) bad_row = cause;
  return true;
}

// The user's name goes first. A bare "cpu" is often only what the other cells are about, as in "cpu, usage_idle".
std::pair<std::string_view, std::optional<CellMeaning>> CsvRecords::name_in(const CsvHeader& header,
                                                                            const std::vector<Place>& places,
                                                                            const CsvRow& row) const {
  std::vector<std::string_view> names;
  for (const auto place : places) {
    if (!row.cells[place].empty()) names.push_back(row.cells[place]);
  }
  const auto given = std::ranges::find_if(names, [&](auto name) { return column_given(name, options_).has_value(); });
  if (given != names.end()) return {*given, meaning_of(*given, options_)};
  for (const auto name : names) {
    const auto meaning = meaning_of(header.long_name ? SadfRows::usual_name(name) : name, options_);
    if (meaning && meaning->part != Part::cpu) return {name, meaning};
  }
  if (names.empty()) return {};
  return {names.front(), meaning_of(names.front(), options_)};
}

}  // namespace evidence
