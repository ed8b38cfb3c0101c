#pragma once

#include <vector>

#include "model/comparison/verdict.hpp"

// Pools many hosts' steps into one change. Every step is a logarithm.

namespace model {

struct HostStep {
  double value = 0;
  double scale = 1;  // how large a step this host usually makes with no patch
};

// Huber's M-estimate of the mean. A host with a small scale counts for more, and an outlier pulls no harder than a
// host that lies near. There must be a step.
double huber_mean(const std::vector<HostStep>& steps);

// The hosts of one group. The controls' own change is taken off every step, theirs too.
struct Stratum {
  std::vector<HostStep> patched;
  std::vector<HostStep> controls;
};

// The difference in differences over all strata. Its interval comes from a bootstrap with a fixed seed.
// Each stratum must have two controls, and all together two patched hosts.
Change pooled_change(std::vector<Stratum> strata);

}  // namespace model
