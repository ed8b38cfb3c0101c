#pragma once

#include "evidence/prometheus/api.hpp"
#include "model/history/epoch.hpp"

namespace evidence {

// A metric whose labels tell a host's patch level.
struct LevelSeries {
  std::string_view metric;
  std::array<std::pair<const char*, const char*>, 2> facts;  // a label, and the fact that it is
};

inline constexpr LevelSeries node_levels{"node_uname_info",
                                         {{{"release", model::fact::kernel}, {"version", model::fact::kernel_build}}}};

// For each instance, one epoch for each level in turn, to the minute and without intervals. An instance whose level
// changes more than 1,000 times has none.
std::map<std::string, model::History> find_kernels(PrometheusApi& api, const LevelSeries& series,
                                                   const std::string& selector, const model::Span& span);

}  // namespace evidence
