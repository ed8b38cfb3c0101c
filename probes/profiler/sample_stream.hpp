#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

#include "base/time.hpp"
#include "os/descriptor.hpp"
#include "os/mapping.hpp"

namespace probes {

// After a mispredicted branch, samples land on the first few instructions at its target.
inline constexpr std::uint64_t bytes_at_start_of_function = 16;

// Where the timer found a CPU. Addresses stay inside the profiler's process.
struct ClockSample {
  std::uint64_t time = 0;
  std::uint64_t address = 0;
  std::uint32_t process = 0;
  bool in_kernel = false;
  bool just_returned = false;  // at the instruction after a system call
  bool is_idle_task = false;
  bool just_called_indirectly = false;  // A register still holds the address that the CPU has just gone to.
  std::vector<std::uint64_t> callers;   // in the kernel alone, the nearest first
};

struct Fork {
  std::uint64_t time = 0;
  std::uint32_t parent = 0;
  std::uint32_t child = 0;
};

struct Records {
  std::vector<ClockSample> samples;
  std::vector<Fork> forks;
  std::uint64_t lost = 0;
  std::uint64_t throttles = 0;  // times that the kernel paused the sampling, as it came too often
};

// One perf cpu-clock event and its buffer. Unless asked, it keeps no sample of the idle task.
class SampleStream {
 public:
  struct Target {
    int cpu = -1;  // or else the calling thread, wherever it runs
    base::Seconds period{};
    base::Seconds longest_unread{};
    bool with_forks = false;
    bool with_callers = false;
    bool with_idle = false;
    bool with_indirect_calls = false;  // A kernel that is locked down for confidentiality refuses this.
  };

  // Throws std::system_error.
  explicit SampleStream(const Target& target);

  void drain_into(Records& records);
  void set_period(base::Seconds period) const;

  // How long the event has run. It stops for good when its CPU goes offline. Asking interrupts that CPU.
  [[nodiscard]] std::uint64_t nanoseconds_run() const;

 private:
  Target target_;
  os::Descriptor event_;
  os::Mapping buffer_;
};

}  // namespace probes
