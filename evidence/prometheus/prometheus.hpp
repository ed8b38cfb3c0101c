#pragma once

#include <memory>

#include "evidence/prometheus/api.hpp"

namespace evidence {

// What node_exporter recorded, or else this exporter. `get` stands in for the server in tests.
std::unique_ptr<Source> prometheus_source(const PrometheusOptions& options, const Question& question,
                                          PrometheusApi::Get get = {});

}  // namespace evidence
