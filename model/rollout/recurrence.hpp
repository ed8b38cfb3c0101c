#pragma once

#include "model/rollout/outcome.hpp"

// Finds what got dearer in the kernel on many of the patched hosts. It explains a decision, and has no part in it.

namespace model::gate {

struct RecurringCause {
  std::string area;
  std::string function;  // the commonest, or empty if no host names one
  std::size_t hosts = 0;
  std::size_t of_hosts = 0;           // that compared their profiles
  bool is_among_hurt = false;         // both counts are then of the hurt hosts alone
  double ratio = 0;                   // the median of the hosts that have it
  std::optional<bool> is_mitigation;  // if most of them say the same
};

struct Recurrence {
  std::size_t hosts = 0;               // the patched ones that compared their profiles
  std::vector<RecurringCause> causes;  // the one that costs the fleet most is first
};

// Returns nothing if no patched host compared its profiles.
std::optional<Recurrence> recurrence_in(const Fleet& fleet, const Outcome& outcome);

}  // namespace model::gate
