#pragma once

#include <set>

#include "model/comparison/input.hpp"
#include "model/history/epoch.hpp"
#include "model/rollout/daily_costs.hpp"

namespace model {

// The epoch that began last, unless by going back to an earlier patch level.
std::optional<std::size_t> last_patch(const History& epochs);

struct FleetHost {
  std::string name;
  std::string group;
  History epochs;                      // without intervals
  std::optional<std::string> problem;  // why its data cannot be used, as a clause
  std::optional<std::size_t> patch;    // the epoch that this rollout began, if it has reached the host
  DailyCosts costs;

  [[nodiscard]] std::optional<Date> patched_at() const;
  [[nodiscard]] bool was_rolled_back() const;
  [[nodiscard]] std::set<int> patch_days(const CompareSettings& settings) const;
  // Leaves out this rollout's patch, and any that came so shortly before it that the two count as one.
  [[nodiscard]] std::set<int> other_patch_days(const CompareSettings& settings) const;
};

// What a source has of many hosts.
struct Fleet {
  static constexpr std::size_t most_hosts = 20000;
  // Fewer patched hosts, or fewer controls, give no figure.
  static constexpr std::size_t fewest_hosts = 3;

  std::vector<FleetHost> hosts;
  Input input;

  // Marks each host's patch in the rollout that began at `begun`, or else in the latest. Returns the time for which the
  // hosts' costs are needed, which is nothing if no host was patched.
  std::optional<Span> find_rollout(std::optional<Date> begun, const CompareSettings& settings);
};

}  // namespace model
