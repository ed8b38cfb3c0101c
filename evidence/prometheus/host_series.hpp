#pragma once

#include "evidence/prometheus/sampling.hpp"
#include "evidence/prometheus/targets.hpp"

namespace evidence {

// Adds each host's CPU time and, where details are wanted, its number of CPUs and its disks.
void read_host_series(PrometheusApi& api, const PrometheusTargets& targets, const Sampling& sampling,
                      std::span<Host* const> batch);

}  // namespace evidence
