#pragma once

#include "evidence/prometheus/targets.hpp"

namespace evidence {

// Gives each host the labels `cpus` and `cpu_model`, as last seen in that time. Only hosts that agree in them are
// peers.
void read_hardware(PrometheusApi& api, const PrometheusTargets& targets, const model::Span& span,
                   std::span<Host* const> batch);

}  // namespace evidence
