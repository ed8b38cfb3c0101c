#pragma once

#include <set>
#include <string>

#include "base/names.hpp"
#include "collectors/collector.hpp"
#include "evidence/csv/options.hpp"
#include "evidence/prometheus/options.hpp"
#include "evidence/zabbix/options.hpp"
#include "exporter/web/address.hpp"
#include "model/tracker.hpp"
#include "probes/all.hpp"

namespace exporter {

enum class Command {
  serve,
  check,
  diagnose,
  measure,
  forecast,
  report,
  rollout,
  epochs,
  export_history,
  import_history
};

enum class Format { text, json, prometheus, reference };
constexpr auto names_of(Format /*tag*/) {
  using enum Format;
  return std::to_array<base::Named<Format>>(
      {{text, "text"}, {json, "json"}, {prometheus, "prometheus"}, {reference, "reference"}});
}

enum class ReportFormat { text, json, html };
constexpr auto names_of(ReportFormat /*tag*/) {
  using enum ReportFormat;
  return std::to_array<base::Named<ReportFormat>>({{text, "text"}, {json, "json"}, {html, "html"}});
}

enum class LogLevel { debug, info, warn, error };
constexpr auto names_of(LogLevel /*tag*/) {
  using enum LogLevel;
  return std::to_array<base::Named<LogLevel>>({{debug, "debug"}, {info, "info"}, {warn, "warn"}, {error, "error"}});
}

// What the user asked for. The defaults are in flags.cpp, where --help shows them.
struct Settings {
  Command command = Command::serve;
  LogLevel log_level{};

  collectors::Options collection;
  std::map<std::string, std::filesystem::path> processes_of;  // by source, until all of those are known
  std::set<std::string> collectors_off;
  model::Tracker::Settings tracking;
  std::vector<std::filesystem::path> reference_files;  // of those in `tracking`
  std::set<std::string> probes_off;
  double probe_budget = 0;
  std::filesystem::path fsync_folder;
  bool profiler = true;
  std::optional<double> profiler_frequency;  // in place of the command's own

  Address listen_address;
  std::string telemetry_path;
  std::optional<std::filesystem::path> web_config;
  base::Seconds reuse_samples_for{};
  bool paces_connections = true;

  Format format{};
  bool explains = false;
  base::Seconds duration{};
  std::optional<std::filesystem::path> replay;

  std::vector<std::string> command_line;
  std::optional<std::filesystem::path> output;
  std::optional<std::string> boot_flags;
  std::optional<std::filesystem::path> other_host;
  bool whole_host = false;
  bool has_own_duration = false;

  bool records_history = true;
  std::optional<std::filesystem::path> storage;
  model::CompareSettings compare;

  ReportFormat report_format{};
  bool fails_on_regression = false;
  std::optional<base::Date> patched_at;
  std::optional<std::string> group_by;
  std::optional<std::string> kernel;
  std::set<std::string> left_out;
  evidence::CsvOptions csv;
  evidence::PrometheusOptions prometheus;
  evidence::ZabbixOptions zabbix;

  std::size_t baseline_epoch = 0;  // from 1
  std::filesystem::path archive;

  void switch_probes_off() {
    for (const auto& probe : probes::all()) probes_off.insert(probe.name);
    profiler = false;
  }
};

}  // namespace exporter
