#pragma once

#include <sys/types.h>

#include <cstdint>

#include "base/time.hpp"

// A process that adopts all of a command's orphans, so that their CPU time is counted although nobody waits for them.
namespace os {

struct ResourceUsage {
  base::Seconds user{};
  base::Seconds system{};
  std::uint64_t context_switches = 0;
  std::uint64_t page_faults = 0;
  bool lacks_running = false;  // some still run, and could not be read
};

// Call it before starting the command.
void adopt_orphans();

// Waits for any child until `command` has ended, and gives its status as a shell would.
int reap_until_end_of(pid_t command);

// Of all our descendants, whether they have ended or still run.
ResourceUsage usage_of_descendants();

}  // namespace os
