#pragma once

#include "probes/profiler/messages.hpp"
#include "probes/profiler/services.hpp"

// Adds up what the profiler's process sent.

namespace probes {

// One for each tally, in its order. A process that is left out has none.
using ServicesOfTallies = std::vector<std::optional<Service>>;

model::Samples by_service(const std::vector<ProcessTally>& tallies, const ServicesOfTallies& services,
                          base::Seconds period);

// Throws if a sample points outside the lists.
model::KernelProfile kernel_profile_of(const std::vector<NamedSample>& samples, std::string_view names,
                                       const ServicesOfTallies& services);

}  // namespace probes
