#pragma once

#include "model/rollout/members.hpp"
#include "model/rollout/recurrence.hpp"
#include "model/rollout/trend.hpp"

namespace model::gate {

// This answers one question: may the hosts that still run the old kernel get this one?
struct Rollout {
  // The fleet's rollout must have been found, and its usage read.
  Rollout(const Fleet& fleet, CompareSettings chosen);

  CompareSettings settings;
  Input input;
  Candidate candidate;
  HostLabels in_common;  // among all of the hosts, which names the fleet
  Outcome outcome;
  std::map<std::string, Outcome> groups;  // only one, with no name, unless the hosts are grouped
  std::vector<HostOutcome> hosts;
  std::size_t unpatched = 0;                   // of the hosts that still report
  std::vector<HostLabels> untried_kinds;       // no patched host is of these
  std::map<std::string, std::size_t> changes;  // what the patches changed, and on how many hosts
  std::optional<Date> data_end;
  std::optional<Date> fills_at;      // the last patch's window, while that is still to come
  std::optional<Date> ask_again_at;  // where time alone may settle a wait
  std::optional<Date> go_from;       // while a host is too newly patched for a go
  Trend trend;                       // of the leading signal, without the hurt hosts
  Trend trend_of_hurt;
  std::optional<Recurrence> recurrence;
};

}  // namespace model::gate
