#include "exporter/commands/rollout.hpp"

#include <iostream>

#include "evidence/csv/csv.hpp"
#include "evidence/prometheus/fleet.hpp"
#include "evidence/zabbix/zabbix.hpp"
#include "exporter/commands/written.hpp"
#include "exporter/json/rollout.hpp"
#include "render/rollout/rollout.hpp"

namespace exporter {
namespace {

model::Fleet gather_fleet(const Settings& settings) {
  if (settings.zabbix.url) return evidence::fleet_from_zabbix(settings.zabbix, settings.patched_at, settings.compare);
  if (settings.prometheus.url)
    return evidence::fleet_from_prometheus(settings.prometheus, settings.patched_at, settings.compare);
  return evidence::fleet_from_csv(settings.csv, settings.patched_at, settings.compare);
}

}  // namespace

model::Verdict rollout(const Settings& settings) {
  const model::Rollout found{gather_fleet(settings), settings.compare};
  const auto format = settings.report_format;
  std::cout << (format == ReportFormat::json ? rollout_json(found) : written(render::rollout_document(found), format));
  return found.outcome.verdict;
}

}  // namespace exporter
