#pragma once

#include <string>
#include <string_view>

#include "model/history/epoch.hpp"

// The history as text; docs/json.md describes it. Users keep these files, so every later release must read them.
// What reads throws base::ParseError.

namespace exporter {

inline constexpr std::size_t largest_archive = std::size_t{64} << 20U;

std::string to_archive(const model::History& history);
model::History parse_archive(std::string_view text);

// The parts that the SQLite file shares.
std::string to_facts_text(const model::PatchLevel& level);
model::PatchLevel parse_facts(std::string_view text);
base::Date stored_date(double unix_seconds);
std::string stored_source(std::string name);
std::string stored_probe(std::string name);
model::Interval stored_interval(double start, double seconds);

}  // namespace exporter
