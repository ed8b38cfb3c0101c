#pragma once

#include "os/channel.hpp"
#include "probes/profiler/messages.hpp"

namespace probes {

// The whole life of the profiler's process. It finds on `trial_cpu` which capability it needs, calibrates, gives up all
// else, and then answers the exporter's requests.
void run_profiler(const os::Channel& exporter, const ProfilerSettings& settings, int trial_cpu);

}  // namespace probes
