#include "exporter/commands/report.hpp"

#include <algorithm>
#include <iostream>

#include "base/errors.hpp"
#include "evidence/csv/csv.hpp"
#include "evidence/prometheus/prometheus.hpp"
#include "evidence/zabbix/zabbix.hpp"
#include "exporter/commands/history.hpp"
#include "exporter/commands/written.hpp"
#include "exporter/json/report.hpp"
#include "formats/dates.hpp"
#include "os/host_name.hpp"
#include "render/report/report.hpp"

namespace exporter {
namespace {

bool reads_history(const Settings& settings) {
  return settings.csv.paths.empty() && !settings.prometheus.url && !settings.zabbix.url;
}

std::optional<model::Evidence> gather_evidence(const Settings& settings) {
  if (reads_history(settings)) return evidence_from_history(settings);
  if (settings.compare.load)
    throw base::ParseError{"--compare.load chooses among the history's sources; here the load is tps"};
  if (settings.zabbix.url)
    return evidence::evidence_from_zabbix(settings.zabbix, settings.patched_at, settings.compare);
  auto evidence = !settings.prometheus.url
                      ? evidence::evidence_from_csv(settings.csv, settings.patched_at, settings.compare)
                      : evidence::evidence_from_prometheus(settings.prometheus, settings.patched_at, settings.compare);
  if (evidence) return evidence;
  // Unlike the history, these sources miss most kinds of patch, so seeing none says little.
  throw base::ParseError{std::string{!settings.prometheus.url ? "the file has no kernel column that changes"
                                                              : "node_uname_info shows no change of kernel"} +
                         "; say when the patch was with --patched-at"};
}

// A history does not hold its host's name.
void name_this_host(model::Input& input, const Settings& settings) {
  input.host = os::host_name();
  if (settings.storage) input.notes.emplace_back("The history in --storage.path is taken to be this host's own.");
}

}  // namespace

model::Verdict report(const Settings& settings) {
  const auto format = settings.report_format;
  auto evidence = gather_evidence(settings);
  if (!evidence) {
    std::cout << (format == ReportFormat::json ? no_patch_json(os::host_name())
                                               : written(render::no_patch_document(os::host_name()), format));
    return model::Verdict::inconclusive;
  }
  const auto is_compared = [&](const model::Interval& one) { return evidence->windows.compared().contains(one.start); };
  if (settings.patched_at && std::ranges::none_of(evidence->intervals, is_compared)) {
    throw std::runtime_error{"there is no data around --patched-at " + formats::to_rfc3339(*settings.patched_at) +
                             "; the newest ends at " + formats::to_rfc3339(evidence->latest)};
  }
  model::Report report{std::move(*evidence), settings.compare};
  if (reads_history(settings)) name_this_host(report.input, settings);
  std::cout << (format == ReportFormat::json ? report_json(report) : written(render::report_document(report), format));
  return report.comparison.verdict;
}

}  // namespace exporter
