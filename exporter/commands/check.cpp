#include "exporter/commands/check.hpp"

#include <unistd.h>

#include <iostream>

#include "exporter/commands/colour.hpp"
#include "exporter/commands/watching.hpp"
#include "exporter/files/host_file.hpp"
#include "exporter/files/reference_file.hpp"
#include "exporter/json/snapshot.hpp"
#include "exporter/metrics/exposition.hpp"
#include "render/summary/summary.hpp"
#include "render/terminal/terminal.hpp"
#include "render/words/explanation.hpp"

namespace exporter {

void check(Settings settings) {
  if (settings.format == Format::reference) {
    settings.profiler = false;
    settings.collection.targets.clear();
  }

  const auto snapshot = settings.replay ? read_host(*settings.replay, HostUse::replay) : watch_host(settings);
  const bool colour = wants_colour(STDOUT_FILENO);
  switch (settings.format) {
    case Format::text:
      std::cout << render::to_terminal(render::summarise(snapshot), colour);
      if (settings.explains) std::cout << '\n' << render::to_terminal(render::explanation_of(snapshot), colour);
      break;
    case Format::json:
      std::cout << to_json(snapshot);
      break;
    case Format::prometheus:
      std::cout << to_prometheus(snapshot);
      break;
    case Format::reference:
      std::cout << to_reference_file(snapshot);
      break;
  }
}

}  // namespace exporter
