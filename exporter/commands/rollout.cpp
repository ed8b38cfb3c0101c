#include "exporter/commands/rollout.hpp"

#include <unistd.h>

#include <iostream>

#include "evidence/csv/csv.hpp"
#include "evidence/prometheus/fleet.hpp"
#include "evidence/zabbix/zabbix.hpp"
#include "exporter/commands/colour.hpp"
#include "exporter/json/rollout.hpp"
#include "exporter/version.hpp"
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
  switch (settings.report_format) {
    case ReportFormat::text:
      std::cout << render::rollout_text(found, wants_colour(STDOUT_FILENO));
      break;
    case ReportFormat::json:
      std::cout << rollout_json(found);
      break;
    case ReportFormat::html:
      std::cout << render::rollout_page(found, version());
      break;
  }
  return found.outcome.verdict;
}

}  // namespace exporter
