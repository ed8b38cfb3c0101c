#include "exporter/commands/rollout.hpp"

#include <unistd.h>

#include <iostream>

#include "exporter/commands/gathering.hpp"
#include "exporter/render/rollout/rollout.hpp"
#include "exporter/render/terminal/terminal.hpp"

namespace exporter {

model::Verdict rollout(const Settings& settings) {
  const model::Rollout found{gather_fleet(settings), settings.compare};
  switch (settings.report_format) {
    case ReportFormat::text:
      std::cout << rollout_text(found, wants_colour(STDOUT_FILENO));
      break;
    case ReportFormat::json:
      std::cout << rollout_json(found);
      break;
    case ReportFormat::html:
      std::cout << rollout_page(found);
      break;
  }
  return found.outcome.verdict;
}

}  // namespace exporter
