#pragma once

#include "exporter/settings.hpp"

namespace exporter {

// Serves until SIGTERM or SIGINT.
void serve(Settings settings);

}  // namespace exporter
