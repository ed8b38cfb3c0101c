#include "exporter/commands/epochs.hpp"

#include <unistd.h>

#include <iostream>

#include "base/errors.hpp"
#include "exporter/commands/colour.hpp"
#include "exporter/commands/history.hpp"
#include "exporter/json/epochs.hpp"
#include "model/history/side_by_side.hpp"
#include "render/report/epochs.hpp"
#include "render/terminal/terminal.hpp"

namespace exporter {

void epochs(const Settings& settings) {
  auto history = history_to_compare(settings);
  const auto load = model::take_common_load(history, settings.compare.load);
  if (settings.baseline_epoch > std::max(history.size(), std::size_t{1})) {
    throw base::ParseError{"--baseline: the last epoch is number " + std::to_string(history.size())};
  }
  const auto baseline = settings.baseline_epoch - 1;
  std::cout << (settings.format == Format::json ? epochs_json(history, load, baseline)
                                                : render::to_terminal(render::epochs_document(history, load, baseline),
                                                                      wants_colour(STDOUT_FILENO)));
}

}  // namespace exporter
