#pragma once

#include "model/kernel_time/causes.hpp"

namespace model {

// The whole change in the host's CPU time for the same work, as shares of the later busy CPU time. A part that is not
// known is absent, and stays among the unexplained.
struct Account {
  Change whole;
  std::optional<Change> mitigations;
  Change named;                      // the other causes, less what got cheaper
  std::optional<Change> more_calls;  // which is the workload's doing
  Change unexplained;
};

// `cpu` is the change in the host's CPU time at equal load. The number of calls shows in the samples that were entering
// the kernel, but only if the probe found that entering costs what it did.
Account account_of(const Causes& causes, const Change& cpu, bool null_call_is_unchanged);

}  // namespace model
