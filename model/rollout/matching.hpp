#pragma once

#include "model/rollout/fleet.hpp"
#include "model/rollout/pooling.hpp"

// The method is difference in differences. The first difference is each host's step from before a patch to after it.
// The second takes off the step of the controls, which are the hosts that had no patch over the same dates.

namespace model {

// Why a host has no figure.
enum class Omission {
  too_soon,  // after its patch
  no_controls,
  bad_data,
  no_data_before,
  no_data_after,
  rolled_back,  // before it had enough
  other_patch,  // of a control
  nearly_idle,
  load_stopped,
  load_started,
};

struct Match {
  std::optional<HostStep> step;
  std::optional<double> shared;  // the controls' step over the same dates
  std::optional<Omission> omission;

  [[nodiscard]] std::optional<HostStep> difference_in_differences() const;
};

// One signal of one group.
struct Matches {
  std::map<const FleetHost*, Match> by_host;
  std::vector<HostStep> usual_controls;  // of one window that stands for all, less their own change
  bool has_controls_of_other_waves = false;
};

// No host may have a problem. `last_day` is the newest of the whole fleet's data.
Matches match_hosts(const std::vector<const FleetHost*>& hosts, Series series, int last_day,
                    const CompareSettings& settings);

}  // namespace model
