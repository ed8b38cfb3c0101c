#include "exporter/commands/rollout.hpp"

#include <iostream>

#include "exporter/commands/gathering.hpp"
#include "exporter/commands/written.hpp"
#include "exporter/json/rollout.hpp"
#include "render/rollout/rollout.hpp"

namespace exporter {

model::gate::Decision rollout(const Settings& settings) {
  const model::gate::Rollout found{gather_fleet(settings), settings.compare};
  const auto format = settings.report_format;
  std::cout << (format == ReportFormat::json ? rollout_json(found) : written(render::rollout_document(found), format));
  return found.outcome.decision();
}

}  // namespace exporter
