#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "evidence/series/series.hpp"
#include "formats/dates.hpp"

namespace evidence {

// What --csv.column can say that a column is.
enum class Column { time, kernel, system, user, cpu, steal, idle, tps, iops, disk_latency_ms, host, ignore };
constexpr auto names_of(Column /*tag*/) {
  using enum Column;
  return std::to_array<base::Named<Column>>({{time, "time"},
                                             {kernel, "kernel"},
                                             {system, "system"},
                                             {user, "user"},
                                             {cpu, "cpu"},
                                             {steal, "steal"},
                                             {idle, "idle"},
                                             {tps, "tps"},
                                             {iops, "iops"},
                                             {disk_latency_ms, "disk_latency_ms"},
                                             {host, "host"},
                                             {ignore, "ignore"}});
}

enum class DecimalMark { point, comma };
constexpr auto names_of(DecimalMark /*tag*/) {
  using enum DecimalMark;
  return std::to_array<base::Named<DecimalMark>>({{point, "point"}, {comma, "comma"}});
}

// What is not given is worked out from the files, or else asked for.
struct CsvOptions {
  std::vector<std::filesystem::path> paths;
  std::multimap<Column, std::string> names;
  std::multimap<std::string, std::string> where;  // a column, and a value that it may have in the rows that are read
  std::optional<formats::DateOrder> date_order;
  std::optional<base::Seconds> utc_offset;
  std::optional<DecimalMark> decimal_mark;
  std::optional<CpuUnit> cpu_unit;
  std::optional<double> cpus;  // that the CPU time is summed over
  std::optional<LoadUnit> load_unit;
  bool is_fleet = false;  // this and the next are taken from the question
  std::optional<std::string> group_column;
};

}  // namespace evidence
