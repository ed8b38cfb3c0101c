#pragma once

#include "model/rollout/excess.hpp"
#include "model/rollout/pace.hpp"

namespace model::gate {

// This says which hosts stopped reporting during the rollout, against how often hosts did so before it.
struct Attendance {
  // There must be a patched host. `now` is the bin at which the data end.
  Attendance(const Hosts& hosts, Date begun, const Pace& pace, int now);

  Excess silent;  // patched hosts
  // A host that the new kernel does not boot on never shows that kernel. These are not made up for by new hosts.
  Excess vanished;
};

}  // namespace model::gate
