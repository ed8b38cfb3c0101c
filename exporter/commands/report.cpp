#include "exporter/commands/report.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "exporter/commands/gathering.hpp"
#include "exporter/commands/history.hpp"
#include "exporter/render/report/report.hpp"
#include "exporter/render/terminal/terminal.hpp"
#include "formats/dates.hpp"
#include "os/host_name.hpp"

namespace exporter {
namespace {

bool reads_history(const Settings& settings) {
  return settings.csv.paths.empty() && !settings.prometheus.url && !settings.zabbix.url;
}

// A history does not hold its host's name.
void name_this_host(model::Input& input, const Settings& settings) {
  input.host = os::host_name();
  if (settings.storage) input.notes.emplace_back("The history in --storage.path is taken to be this host's own.");
}

std::string written(const Report& report, ReportFormat format) {
  if (format == ReportFormat::text) return report_text(report, wants_colour(STDOUT_FILENO));
  return format == ReportFormat::json ? report_json(report) : report_page(report);
}

std::string written_without_a_patch(const std::string& host, ReportFormat format) {
  if (format == ReportFormat::text) return no_patch_text(host);
  return format == ReportFormat::json ? no_patch_json(host) : no_patch_page(host);
}

}  // namespace

model::Verdict report(const Settings& settings) {
  auto evidence = reads_history(settings) ? evidence_from_history(settings) : gather_host(settings);
  if (!evidence) {
    std::cout << written_without_a_patch(os::host_name(), settings.report_format);
    return model::Verdict::inconclusive;
  }
  const auto is_compared = [&](const model::Interval& one) { return evidence->windows.compared().contains(one.start); };
  if (settings.patched_at && std::ranges::none_of(evidence->intervals, is_compared)) {
    throw std::runtime_error{"there is no data around --patched-at " + formats::to_rfc3339(*settings.patched_at) +
                             "; the newest ends at " + formats::to_rfc3339(evidence->latest)};
  }
  Report report{std::move(*evidence), settings.compare};
  if (reads_history(settings)) name_this_host(report.input, settings);
  std::cout << written(report, settings.report_format);
  return report.comparison.verdict;
}

}  // namespace exporter
