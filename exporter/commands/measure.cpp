#include "exporter/commands/measure.hpp"

#include <unistd.h>

#include <iostream>

#include "exporter/commands/colour.hpp"
#include "exporter/commands/destination.hpp"
#include "exporter/commands/watching.hpp"
#include "exporter/json/snapshot.hpp"
#include "render/summary/summary.hpp"
#include "render/terminal/terminal.hpp"
#include "render/words/explanation.hpp"

namespace exporter {

int measure(const Settings& settings) {
  Destination destination{settings.output, std::cerr};
  const auto [snapshot, run] = watch_command(settings, [&] { destination.open(); });
  if (settings.format == Format::json) {
    destination.write(to_json(snapshot, run));
  } else {
    const bool colour = !settings.output && wants_colour(STDERR_FILENO);
    destination.write(render::to_terminal(render::summarise(snapshot, run), colour));
    if (settings.explains) destination.write('\n' + render::to_terminal(render::explanation_of(snapshot), colour));
  }
  return run.exit_status;
}

}  // namespace exporter
