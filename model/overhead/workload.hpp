#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/overhead/overhead.hpp"

namespace model {

struct Snapshot;

inline constexpr auto guest_exits = "guest_exits";  // among the unpriced, on a hypervisor

// What the mitigations cost the host's work, or one command's.
struct Workload {
  Activity activity;
  std::optional<Prices> prices;
  std::set<std::string> unpriced;
  std::optional<std::string> reference_problem;

  std::optional<Overhead> overhead;
  std::string why_no_overhead;
  std::vector<std::string> would_narrow;
  // What a busy database would pay here. Only where the host does too little for a useful figure of its own.
  std::optional<Share> typical;
};

// Tells whether the host does too little work for its overhead to be a useful figure.
bool does_too_little(double busy_cores, const std::optional<Estimate>& overhead);

// Makes the overhead and the advice from the snapshot's activity and prices.
void assess_workload(Snapshot& snapshot);

}  // namespace model
