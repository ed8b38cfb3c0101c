#pragma once

#include "evidence/prometheus/options.hpp"
#include "model/rollout/fleet.hpp"

namespace evidence {

// From node_exporter's series, or else from our own. Its rollout is found, and its costs are read.
model::Fleet fleet_from_prometheus(const PrometheusOptions& options, std::optional<base::Date> begun,
                                   const model::CompareSettings& settings);

}  // namespace evidence
