#pragma once

#include "evidence/prometheus/targets.hpp"

namespace evidence {

// Gives each host an epoch for each patch level in turn, to the minute, its newest labels, and its group.
void read_patch_levels(PrometheusApi& api, const PrometheusTargets& targets, std::span<Host* const> batch,
                       const Question& question);

}  // namespace evidence
