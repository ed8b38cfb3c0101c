#include "evidence/csv/records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "evidence/csv/numbers.hpp"
#include "evidence/csv/sadf.hpp"
#include "evidence/fleet.hpp"
#include "evidence/host_name.hpp"
#include "formats/quoting.hpp"
#include "model/rollout/fleet.hpp"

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

  for (Place place = 0; place < header.names.size(); ++place) {
    const auto& name = header.names[place];
    apply_flags(layout, place, name);
    const bool is_read = layout.long_form ? header.is_claimed(place) || place == layout.long_form->value
                                          : header.is_claimed(place) && place != header.long_value;
    if (is_read || std::ranges::count(layout.keys, place) > 0) continue;
    if (header.long_name || is_label_column(name) || added_labels_.contains(name)) {
      layout.labels.push_back(place);
      layout.keys.push_back(place);
    } else if (!layout.filters.contains(place)) {
      catalog_.ignore(name);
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
  CsvSeries series{options_.is_fleet ? member_in(header, row) : host_in(header, row)};
  if (layout.group && !row.cells[*layout.group].empty()) catalog_.host(series.host).group = row.cells[*layout.group];
  for (const auto place : layout.labels) series.labels.emplace_back(header.names[place], row.cells[place]);
  std::ranges::sort(series.labels);

  Binding binding;
  const auto add = [&](Place place, std::string_view name, const Meaning& meaning) {
    series.name = name;
    series.meaning = meaning;
    binding.emplace_back(place, catalog_.add_series(series));
  };
  if (layout.long_form) {
    const auto [name, meaning] = name_in(header, layout.long_form->names, row);
    meaning ? add(layout.long_form->value, name, *meaning) : catalog_.ignore(name);
  }
  for (const auto& [place, meaning] : header.values) add(place, header.names[place], meaning);
  // A row is known by its first series, which is to be one that is measured.
  std::stable_partition(binding.begin(), binding.end(),
                        [&](const auto& one) { return catalog_.series()[one.second].meaning.part != Part::kernel; });
  return binding;
}

HostId CsvRecords::host_in(const CsvHeader& header, const CsvRow& row) {
  const auto name = header.host ? without_port(row.cells[*header.host]) : "";
  if (!name.empty() && !host_) host_ = name;
  if (!name.empty() && name != host_) {
    const auto& column = header.names[*header.host];
    throw base::ParseError{
        fmt::format("{} is {} here and {} above; choose one with --csv.where {}, or judge them all with rollout",
                    formats::in_quotes(column), formats::in_quotes(name), formats::in_quotes(*host_),
                    formats::in_quotes(column + "=" + std::string{row.cells[*header.host]}))};
  }
  return catalog_.add_host("");
}

HostId CsvRecords::member_in(const CsvHeader& header, const CsvRow& row) {
  if (!header.host) {
    throw base::ParseError{
        "no column names each row's host; add one that is called host, or name it with --csv.column host=NAME"};
  }
  const auto host = catalog_.add_host(without_port(row.cells[*header.host]));
  if (host >= model::Fleet::most_hosts) throw too_many_hosts();
  return host;
}

bool CsvRecords::blame_host(const CsvHeader& header, const CsvRow& row, const std::string& cause) {
  if (!options_.is_fleet || !header.host || *header.host >= row.cells.size()) return false;
  auto& bad_row = catalog_.host(member_in(header, row)).bad_row;
  if (!bad_row) bad_row = cause;
  return true;
}

// The user's name goes first. A bare "cpu" is often only what the other cells are about, as in "cpu, usage_idle".
std::pair<std::string_view, std::optional<Meaning>> CsvRecords::name_in(const CsvHeader& header,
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
