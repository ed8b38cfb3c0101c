#pragma once

#include "model/comparison/input.hpp"
#include "model/history/epoch.hpp"
#include "model/rollout/usage.hpp"

namespace model::gate {

using HostLabels = std::map<std::string, std::string>;

// This is a host's part in the rollout that is judged.
struct HostPatch {
  std::size_t epoch = 0;
  Span span;                     // its last stay on the patch, which ends at Date::max() if it is still there
  Date first_at;                 // it is no control from then on
  std::optional<Span> baseline;  // its own time on what the controls run
  bool went_back = false;
  bool is_replacement = false;  // it never ran anything else
};

// This is what a host's own exporter found dearer in the kernel since its patch.
struct HostCause {
  std::string function;  // is empty where none stands out
  double ratio = 0;      // of busy CPU time
  std::optional<bool> is_mitigation;
};
using HostCauses = std::map<std::string, HostCause>;  // by area

struct FleetHost {
  std::string name;
  std::string group;
  History epochs;                      // without intervals
  std::optional<std::string> problem;  // why its data cannot be used, as a clause
  HostLabels labels;
  std::size_t unnamed_epochs = 0;  // so many at the start are reboots whose kernels are no longer known
  std::optional<HostPatch> patch;
  Usage usage;
  std::optional<HostCauses> causes;  // is empty if it compared its profiles and found none

  [[nodiscard]] std::optional<Date> patched_at() const;
  [[nodiscard]] Span span_of(std::size_t epoch) const;
  // Returns an empty name where the kernel is not known.
  [[nodiscard]] std::string kernel_in(std::size_t epoch) const;
  // Returns those of its labels that say what it does or what it runs on. Hosts of one kind are peers.
  [[nodiscard]] HostLabels kind() const;
};

using Hosts = std::vector<const FleetHost*>;

// This is the patch that is judged.
struct Candidate {
  std::string kernel;               // empty where it is not known
  std::string old_kernel;           // most of the patched hosts are compared with this one
  std::vector<std::string> rivals;  // other kernels that are being rolled out at the same time
  std::optional<Date> sought_at;    // the user said that the rollout began then
  std::optional<Span> patches;      // from the first patched host to the last
};

// This is what a source has of many hosts.
struct Fleet {
  static constexpr std::size_t most_hosts = 20000;
  // Fewer patched hosts, or fewer controls, give no figure.
  static constexpr std::size_t fewest_hosts = 3;

  std::vector<FleetHost> hosts;
  Candidate candidate;
  Grid grid;
  Input input;
};

}  // namespace model::gate
