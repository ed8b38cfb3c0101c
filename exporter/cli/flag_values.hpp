#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "exporter/settings.hpp"

// Each throws base::ParseError with what it expected, and never quotes the text, which might be a password.

namespace exporter {

template <typename Enum>
Enum parse_choice(std::string_view text) {
  if (const auto choice = base::named<Enum>(text)) return *choice;
  throw base::ParseError{"expected one of " + base::join(base::names_in(base::all_of<Enum>()), ", ")};
}

Format parse_text_or_json(std::string_view text);
double parse_budget(std::string_view text);
double parse_frequency(std::string_view text);
base::Seconds parse_watch_time(std::string_view text);
base::Seconds parse_sample_reuse(std::string_view text);
std::size_t parse_database_limit(std::string_view text);
std::string parse_telemetry_path(std::string_view text);
std::filesystem::path parse_folder(std::string_view text);
std::filesystem::path parse_file(std::string_view text);
base::Seconds parse_window(std::string_view text);
base::Seconds parse_settling_time(std::string_view text);
double parse_min_change(std::string_view text);
model::LoadChoice parse_load(std::string_view text);
base::Date parse_patch_time(std::string_view text);
std::pair<evidence::Column, std::string> parse_column_name(std::string_view text);
std::pair<std::string, std::string> parse_row_filter(std::string_view text);
double parse_cpu_count(std::string_view text);
base::Seconds parse_utc_offset(std::string_view text);
std::size_t parse_row_number(std::string_view text);

}  // namespace exporter
