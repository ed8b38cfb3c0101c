#pragma once

#include "evidence/prometheus/targets.hpp"

namespace evidence {

// Gives each host the causes that our exporter last published there while it was on the patch, if it published any.
// Every host must be on the patch. The bin is that of the comparison.
void read_published_causes(PrometheusApi& api, const PrometheusTargets& targets, std::span<Host* const> batch,
                           base::Seconds bin);

}  // namespace evidence
