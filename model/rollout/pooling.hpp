#pragma once

#include <optional>
#include <vector>

// Pools many hosts' steps into one. Every step is a logarithm.

namespace model::gate {

struct Step {
  double value = 0;
  double scale = 1;  // how large a step this host usually makes with no patch
};

// This is Huber's M-estimate of the mean. A host with a small scale counts for more, and an outlier pulls no harder
// than a host that lies near. There must be a step.
double huber_mean(const std::vector<Step>& steps);

// These hosts were measured alike.
struct Sides {
  std::vector<Step> patched;
  std::vector<Step> controls;
};

// This is a difference in differences: the patched hosts' step, less that of their controls.
struct Pooled {
  double value = 0;
  double lower_value = 0;     // without the host that pulls it up most, if that host outweighs the others
  double error = 0;           // the standard error
  double controls_error = 0;  // the part of that which no number of patched hosts would lessen
  double degrees_of_freedom = 1;
  std::vector<Step> net;  // each patched host's step, less its controls'

  // Returns how far the truth lies past the value, on one side, with no more than this chance.
  [[nodiscard]] double margin(double chance) const;
  // Huber's mean follows the majority. This returns the largest mean that the data allow if half of the hosts pay it
  // all.
  [[nodiscard]] double highest_mean_if_uneven(double least_likelihood_ratio) const;
};

// Leaves out the strata that have too few controls. Returns nothing if fewer than `fewest` patched hosts are left.
std::optional<Pooled> pooled(const std::vector<Sides>& strata, std::size_t fewest);

}  // namespace model::gate
