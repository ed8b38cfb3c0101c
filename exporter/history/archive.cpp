#include "exporter/history/archive.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "exporter/files/reference_file.hpp"
#include "exporter/history/profiles.hpp"
#include "exporter/json/value.hpp"
#include "formats/json_input.hpp"

namespace exporter {
namespace {

constexpr auto archive_key = "mitigation_exporter_history";
constexpr int archive_version = 2;
constexpr std::size_t most_sources = 1000;
constexpr std::size_t most_probes = 100;
constexpr std::size_t most_facts = 1000;
constexpr std::size_t other_columns = 3;  // start, seconds and sources
constexpr double furthest_date = 1e11;    // a clock may be wrong by centuries, and that is still our own record

// Version 1 is the same, but that it has no overhead, and no other probes than model::probe::listed_first.
std::vector<model::Series> series_to_store(bool with_overhead) {
  auto series = model::stored_series();
  using enum model::Series;
  if (!with_overhead)
    std::erase_if(series, [](auto one) { return one == overhead || one == overhead_low || one == overhead_high; });
  return series;
}

struct Columns {
  std::vector<model::Series> series;
  std::vector<std::string> probes;

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all{"start", "seconds"};
    for (const auto one : series) all.emplace_back(base::name_of(one));
    all.insert(all.end(), probes.begin(), probes.end());
    all.emplace_back("sources");
    return all;
  }
};

std::string on_one_line(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string interval_line(const model::Interval& interval, const Columns& columns) {
  Json row{interval.start.time_since_epoch().count(), interval.length.count()};
  for (const auto series : columns.series) row.push_back(or_null(interval[series]));
  for (const auto& probe : columns.probes) row.push_back(or_null(interval[probe]));
  auto& sources = row.emplace_back(Json::object());
  for (const auto& [source, means] : interval.sources) {
    auto& known = sources[source] = Json::object();
    for (const auto series : base::all_of<model::SourceSeries>()) {
      if (const auto value = means[series]) known[base::name_of(series)] = *value;
    }
  }
  return "\n" + on_one_line(row);
}

std::string epoch_lines(const model::Epoch& epoch, const std::vector<std::string>& changes, const Columns& columns) {
  std::vector<std::string> rows;
  rows.reserve(epoch.intervals.size());
  std::vector<std::string> profiles;
  for (const auto& interval : epoch.intervals) {
    rows.push_back(interval_line(interval, columns));
    if (!interval.profile) continue;
    Json profile{{"interval", rows.size()}};
    profile.update(profile_json((*interval.profile)()));
    profiles.push_back("\n" + on_one_line(profile));
  }
  return fmt::format(
      "\n{{\"start\":{},\n\"changes\":{},\n\"facts\":{},\n\"floor\":{},\n\"intervals\":[{}]{}}}",
      on_one_line(epoch.start.time_since_epoch().count()), on_one_line(changes), to_facts_text(epoch.level),
      epoch.floor ? on_one_line(Json::parse(to_reference_file(*epoch.floor))) : "null", base::join(rows, ","),
      profiles.empty() ? "" : ",\n\"profiles\":[" + base::join(profiles, ",") + "]");
}

model::PatchLevel level_in(const formats::JsonInput& facts) {
  if (!facts.is_object()) throw base::ParseError{"\"facts\" must be an object"};
  if (facts.size() > most_facts) throw base::ParseError{"there are more than 1,000 facts"};
  model::PatchLevel level;
  for (const auto& [name, value] : facts.items()) {
    if (!value.is_string()) throw base::ParseError{"each of \"facts\" must be text"};
    level.facts[name] = value.get<std::string>();
  }
  return level;
}

std::optional<double> mean_in(const formats::JsonInput& cell) {
  if (cell.is_null()) return std::nullopt;
  if (!cell.is_number() || cell.get<double>() < 0)
    throw base::ParseError{"each mean must be null or a number from 0 up"};
  return cell.get<double>();
}

model::Means<model::SourceSeries> source_means_in(const formats::JsonInput& object) {
  if (!object.is_object()) throw base::ParseError{"each of \"sources\" must be an object"};
  model::Means<model::SourceSeries> means;
  for (const auto& [name, cell] : object.items()) {
    const auto series = base::named<model::SourceSeries>(name);
    if (!series) {
      throw base::ParseError{"a source may only have " +
                             base::join(base::names_in(base::all_of<model::SourceSeries>()), ", ")};
    }
    means.set(*series, mean_in(cell));
  }
  return means;
}

model::Interval interval_in(const formats::JsonInput& row, const Columns& columns) {
  if (!row.is_array() || row.size() != other_columns + columns.series.size() + columns.probes.size() ||
      !row[0].is_number() || !row[1].is_number() || !row.back().is_object()) {
    throw base::ParseError{"expected a start, a length, a mean for each series, and an object of sources"};
  }
  if (row.back().size() > most_sources) throw base::ParseError{"it has more than 1,000 sources"};
  auto interval = stored_interval(row[0].get<double>(), row[1].get<double>());
  std::size_t column = 2;
  for (const auto series : columns.series) interval.set(series, mean_in(row[column++]));
  for (const auto& probe : columns.probes) interval.set(probe, mean_in(row[column++]));
  for (const auto& [source, means] : row.back().items())
    interval.sources[stored_source(source)] = source_means_in(means);
  return interval;
}

template <typename Parser>
auto each_in(const formats::JsonInput& list, std::string_view noun, const Parser& parse) {
  std::vector<decltype(parse(list))> parsed;
  try {
    for (const auto& item : list) parsed.push_back(parse(item));
  } catch (const base::ParseError& error) {
    throw base::ParseError{fmt::format("{} {}: {}", noun, parsed.size() + 1, error.what())};
  }
  return parsed;
}

model::Epoch epoch_in(const formats::JsonInput& object, const Columns& columns) {
  model::Epoch epoch{stored_date(formats::required(formats::field<double>(object, "start"), "start")),
                     level_in(formats::required(formats::field<formats::JsonInput>(object, "facts"), "facts"))};
  if (const auto floor = formats::field<formats::JsonInput>(object, "floor"))
    epoch.floor = parse_reference(floor->dump());
  epoch.intervals = each_in(formats::list_field(object, "intervals"), "interval",
                            [&](const formats::JsonInput& row) { return interval_in(row, columns); });
  if (!object.contains("profiles")) return epoch;
  each_in(formats::list_field(object, "profiles"), "profile", [&](const formats::JsonInput& one) {
    const double number = formats::required(formats::field<double>(one, "interval"), "interval");
    if (number < 1 || number > static_cast<double>(epoch.intervals.size()) || number != std::floor(number))
      throw base::ParseError{"\"interval\" is not the number of one of this epoch's intervals"};
    auto& profile = epoch.intervals[static_cast<std::size_t>(number) - 1].profile;
    if (profile) throw base::ParseError{"its interval has a profile already"};
    return profile = unpack_when_needed(packed_profile(model::keep_profile(profile_in(one))));
  });
  return epoch;
}

Columns columns_to_export(const model::History& history) {
  model::probe::Names probes{model::probe::listed_first.begin(), model::probe::listed_first.end()};
  bool has_overhead = false;
  for (const auto& epoch : history) {
    const auto mean = model::blend_of(epoch.intervals);
    model::add_probe_names(probes, mean);
    has_overhead = has_overhead || mean[model::Series::overhead] || mean[model::Series::overhead_low] ||
                   mean[model::Series::overhead_high];
  }
  return {series_to_store(has_overhead), {probes.begin(), probes.end()}};
}

Columns columns_named(const formats::JsonInput& names) {
  Columns columns{series_to_store(std::find(names.begin(), names.end(), "overhead") != names.end())};
  const auto without_probes = columns.names().size();
  if (names.size() > without_probes + most_probes) throw base::ParseError{"it has more than 100 probes"};
  for (auto column = without_probes - 1; column + 1 < names.size(); ++column) {
    const auto name = names[column].is_string() ? names[column].get<std::string>() : "";
    if (model::is_probe_name(name) && std::ranges::count(columns.probes, name) == 0) columns.probes.push_back(name);
  }
  if (names != formats::JsonInput(columns.names())) throw base::ParseError{"its \"columns\" have been changed"};
  return columns;
}

}  // namespace

std::string to_archive(const model::History& history) {
  const auto columns = columns_to_export(history);
  std::vector<std::string> epochs;
  for (std::size_t index = 0; index < history.size(); ++index) {
    epochs.push_back(epoch_lines(history[index], model::changes_at(history, index), columns));
  }
  return fmt::format("{{\"{}\":{},\n\"columns\":{},\n\"epochs\":[{}]}}\n", archive_key, archive_version,
                     on_one_line(columns.names()), base::join(epochs, ","));
}

model::History parse_archive(std::string_view text) {
  if (text.starts_with("SQLite format"))
    throw base::ParseError{"it is a history's own file; give its folder as --storage.path"};
  const auto document = formats::parse_json(text);
  formats::require_format(document, archive_key, archive_version, "history export");
  const auto columns = columns_named(formats::list_field(document, "columns"));
  return each_in(formats::list_field(document, "epochs"), "epoch",
                 [&](const formats::JsonInput& epoch) { return epoch_in(epoch, columns); });
}

std::string to_facts_text(const model::PatchLevel& level) { return on_one_line(level.facts); }

model::PatchLevel parse_facts(std::string_view text) { return level_in(formats::parse_json(text)); }

base::Date stored_date(double unix_seconds) {
  if (std::abs(unix_seconds) < furthest_date) return base::Date{base::Seconds{unix_seconds}};
  throw base::ParseError{"a start is not a Unix time in seconds"};
}

std::string stored_source(std::string name) {
  if (model::is_source_id(name)) return name;
  throw base::ParseError{"a source's name is not like postgres or postgres:main"};
}

std::string stored_probe(std::string name) {
  if (model::is_probe_name(name)) return name;
  throw base::ParseError{"a probe's name is not like syscall"};
}

model::Interval stored_interval(double start, double seconds) {
  if (seconds > 0 && seconds < furthest_date) return {stored_date(start), base::Seconds{seconds}};
  throw base::ParseError{"a length is not a number of seconds above 0"};
}

}  // namespace exporter
