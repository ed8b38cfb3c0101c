#pragma once

#include "model/rollout/costs.hpp"

// A go speaks for every patched host. This accounts for each of them, and finds those that stand in its way.

namespace model::gate {

struct HostOutcome {
  std::string name;
  std::string group;
  std::optional<Date> patched_at;
  bool is_replacement = false;
  bool has_load = false;
  bool is_against_peers = false;
  std::map<Series, double> own;      // its change at equal load, where it has a past
  std::map<Series, double> changes;  // that, less the controls'
  std::map<Series, double> usual;    // how large its change is with no patch
  bool is_outlier = false;
  std::optional<Omission> omission;  // it may have a change from the time before that befell it
  std::optional<Date> last_seen;
  std::string problem;  // where the omission is bad data

  // A host that only waits for more time or for controls does not count as left out.
  [[nodiscard]] bool is_left_out() const;
  // Returns the change in all CPU time, or else the change in system time.
  [[nodiscard]] std::optional<double> change() const;
};

// The hosts are of one group, and all have usage. Adds the reasons that they give to the outcome of their costs.
std::vector<HostOutcome> account_for(const Hosts& hosts, const Looks& looks, Outcome& outcome, const Pace& pace,
                                     int now);

}  // namespace model::gate
