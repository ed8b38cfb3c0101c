#pragma once

#include <functional>
#include <random>

#include "probes/profiler/sample_stream.hpp"

namespace probes {

// Samples the calling thread densely while it does known work. Everything throws std::system_error.
//
// While any one thread is sampled, each context switch on the host costs a little more, so none of these lives long.
// The kernel also interrupts every CPU to patch that in and out.
class OwnSamples {
 public:
  // The thread yields to the host's own work, so it gives up at the deadline.
  explicit OwnSamples(bool with_indirect_calls, base::Instant deadline = base::Instant::max());

  // Repeats the work for this much CPU time.
  std::vector<ClockSample> during(base::Seconds length, const std::function<void()>& work);

 private:
  SampleStream stream_;
  base::Instant deadline_;
  std::minstd_rand random_;
};

// Whether the kernel lets a sample hold the registers that show an indirect call.
bool can_see_indirect_calls();

}  // namespace probes
