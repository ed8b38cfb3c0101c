#pragma once

#include "evidence/prometheus/options.hpp"
#include "model/comparison/evidence.hpp"

namespace evidence {

class PrometheusApi;

// From what node_exporter and postgres_exporter recorded. Nothing if they show no patch and none is given.
std::optional<model::Evidence> evidence_from_prometheus(const PrometheusOptions& options,
                                                        std::optional<base::Date> patched_at,
                                                        const model::CompareSettings& settings);
// The same, with the answers of `api`.
std::optional<model::Evidence> evidence_from_prometheus(PrometheusApi& api, const PrometheusOptions& options,
                                                        std::optional<base::Date> patched_at,
                                                        const model::CompareSettings& settings);

}  // namespace evidence
