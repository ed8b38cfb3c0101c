#include "exporter/cli/flag_values.hpp"

#include "formats/duration.hpp"
#include "formats/zones.hpp"

namespace exporter {
namespace {

constexpr double least_budget = 1e-6;
constexpr std::chrono::hours longest_watch{24};
constexpr std::chrono::seconds longest_sample_reuse{15};
constexpr std::size_t most_database_series = 10000;
constexpr std::chrono::days longest_window{400};

}  // namespace

Format parse_text_or_json(std::string_view text) {
  if (text != "text" && text != "json") throw base::ParseError{"expected one of text, json"};
  return parse_choice<Format>(text);
}

double parse_budget(std::string_view text) {
  const double budget = base::to_number<double>(text).value_or(0);
  if (budget >= least_budget && budget <= 1) return budget;
  throw base::ParseError{"expected a share of one core, from 0.000001 to 1; --no-probes turns the probes off"};
}

double parse_frequency(std::string_view text) {
  constexpr double highest = 2000;
  const double frequency = base::to_number<double>(text).value_or(0);
  if (frequency >= 1 && frequency <= highest) return frequency;
  throw base::ParseError{"expected 1 to 2000 samples a second; --no-profiler turns the profiler off"};
}

base::Seconds parse_watch_time(std::string_view text) {
  const auto duration = formats::parse_duration(text);
  if (duration > longest_watch) throw base::ParseError{"expected at most 1d"};
  return duration;
}

base::Seconds parse_sample_reuse(std::string_view text) {
  const auto time = formats::parse_duration(text);
  if (time > longest_sample_reuse) throw base::ParseError{"expected at most 15s"};
  return time;
}

std::size_t parse_database_limit(std::string_view text) {
  const auto limit = base::to_number<std::size_t>(text);
  if (limit && *limit <= most_database_series) return *limit;
  throw base::ParseError{"expected a whole number from 0 to 10000"};
}

std::string parse_telemetry_path(std::string_view text) {
  if (text.starts_with('/') && text != "/healthz" && text.find_first_of("?#% ") == std::string_view::npos) {
    return std::string{text};
  }
  throw base::ParseError{"expected a plain path that starts with /, other than /healthz"};
}

std::filesystem::path parse_folder(std::string_view text) {
  if (text.empty()) throw base::ParseError{"expected a folder"};
  return text;
}

std::filesystem::path parse_file(std::string_view text) {
  if (text.empty()) throw base::ParseError{"expected a file"};
  return text;
}

base::Seconds parse_window(std::string_view text) {
  const auto window = parse_settling_time(text);
  if (window < base::Seconds{1}) throw base::ParseError{"expected at least 1s"};
  return window;
}

base::Seconds parse_settling_time(std::string_view text) {
  const auto time = formats::parse_duration(text);
  if (time > longest_window) throw base::ParseError{"expected at most 400d"};
  return time;
}

double parse_min_change(std::string_view text) {
  const double change = base::to_number<double>(text).value_or(-1);
  if (change >= 0 && change < 1) return change;
  throw base::ParseError{"expected a fraction from 0 to under 1, as in 0.06 for 6%"};
}

model::LoadChoice parse_load(std::string_view text) {
  const auto [source, unit] = base::cut(text, '/');
  if (!model::is_source_id(source)) throw base::ParseError{"expected a source, as in nginx or postgres:main"};
  return {std::string{source}, unit.empty() ? std::nullopt : std::optional{parse_choice<model::Unit>(unit)}};
}

base::Date parse_patch_time(std::string_view text) {
  const auto day_first = formats::parse_date(text, formats::DateOrder::day_first);
  const auto month_first = formats::parse_date(text, formats::DateOrder::month_first);
  if (day_first ? !month_first || month_first == day_first : month_first.has_value())
    return day_first ? *day_first : *month_first;
  throw base::ParseError{"expected a time such as 2026-01-09T01:00:00Z, or Unix seconds"};
}

std::pair<evidence::Column, std::string> parse_column_name(std::string_view text) {
  const auto [column, name] = base::cut(text, '=');
  if (name.empty()) throw base::ParseError{"expected a signal and the file's name for it, as in tps=Commits"};
  return {parse_choice<evidence::Column>(column), std::string{name}};
}

std::pair<std::string, std::string> parse_row_filter(std::string_view text) {
  const auto [column, value] = base::cut(text, '=');
  if (column.empty() || !base::contains(text, "="))
    throw base::ParseError{"expected a column and a value, as in host=db1"};
  return {std::string{column}, std::string{value}};
}

double parse_cpu_count(std::string_view text) {
  const auto count = base::to_number<std::uint16_t>(text).value_or(0);
  if (count == 0) throw base::ParseError{"expected a number of CPUs, from 1"};
  return count;
}

base::Seconds parse_utc_offset(std::string_view text) {
  if (const auto offset = text.empty() ? std::nullopt : formats::utc_offset_in(text, std::nullopt)) return *offset;
  throw base::ParseError{"expected an offset from UTC, as in +01:00 or -05:00"};
}

std::size_t parse_row_number(std::string_view text) {
  const auto row = base::to_number<std::size_t>(text).value_or(0);
  if (row == 0) throw base::ParseError{"expected the number of an epoch, from 1"};
  return row;
}

}  // namespace exporter
