#include "exporter/commands/report.hpp"

#include <algorithm>
#include <iostream>

#include "exporter/commands/gathering.hpp"
#include "exporter/commands/history.hpp"
#include "exporter/commands/written.hpp"
#include "exporter/json/report.hpp"
#include "formats/dates.hpp"
#include "render/report/report.hpp"

namespace exporter {
namespace {

bool reads_history(const Settings& settings) {
  return settings.csv.paths.empty() && !settings.prometheus.url && !settings.zabbix.url;
}

}  // namespace

model::Verdict report(const Settings& settings) {
  const auto format = settings.report_format;
  auto evidence = reads_history(settings) ? evidence_from_history(settings) : gather_host(settings);
  const auto recorded_on = reads_history(settings) ? host_of_history(settings) : std::nullopt;
  if (!evidence) {
    std::cout << (format == ReportFormat::json ? no_patch_json(recorded_on)
                                               : written(render::no_patch_document(recorded_on), format));
    return model::Verdict::inconclusive;
  }
  const auto is_compared = [&](const model::Interval& one) { return evidence->windows.compared().contains(one.start); };
  if (settings.patched_at && std::ranges::none_of(evidence->intervals, is_compared)) {
    throw std::runtime_error{"there is no data around --patched-at " + formats::to_rfc3339(*settings.patched_at) +
                             "; the newest ends at " + formats::to_rfc3339(evidence->latest)};
  }
  model::Report report{std::move(*evidence), settings.compare};
  if (recorded_on) report.input.host = recorded_on;
  std::cout << (format == ReportFormat::json ? report_json(report) : written(render::report_document(report), format));
  return report.comparison.verdict;
}

}  // namespace exporter
