#pragma once

#include "exporter/settings.hpp"

namespace exporter {

void diagnose(const Settings& settings);

}  // namespace exporter
