#pragma once

#include "render/document/chart.hpp"
#include "render/report/report.hpp"

// Each gives one chart for each signal that it suits and that was measured.

namespace render {

std::vector<Chart> rolling_average_charts(const Report& report);
std::vector<Chart> daily_profile_charts(const Report& report);
std::vector<Chart> load_charts(const Report& report);

}  // namespace render
