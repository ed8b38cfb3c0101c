#pragma once

#include <cstdint>

#include "model/mitigations/defences.hpp"
#include "model/overhead/profile.hpp"

// All that passes between the exporter and the profiler's process. There is no address and no register in it, and its
// only names are the kernel's own, which /proc/kallsyms shows to anyone.
// Padding is spelled out, or it would carry what was on the stack.
//   profiler: StartupMessage
//   exporter: the process to follow (0 for none), and a list of CPUs, then
//   profiler: SamplingStatus, and lists of ProcessTally, of NamedSample, and of the names' characters; and so on

namespace probes {

struct StartupMessage {
  int error = 0;  // an errno; nothing follows it
  bool has_symbols = false;
  bool names_functions = false;
  bool sees_indirect_calls = false;
  char padding = 0;
  model::Tally null_calls;
};
static_assert(sizeof(StartupMessage) == 8 + sizeof(model::Tally));

struct SamplingStatus {
  base::Seconds period{};  // of the samples that follow
  int density = 1;         // Only one in this many samples is named.
  std::size_t cpus_sampled = 0;
  std::uint64_t lost = 0;
  std::uint64_t throttles = 0;
  // The calibration of the thunks, as it stands now.
  model::Tally datagrams;
  model::ThunkTrials thunk_trials;
};

struct ProcessTally {
  std::uint32_t process = 0;
  std::uint32_t parent = 0;  // 0 unless we saw it start
  model::Tally tally;
  bool followed = false;
  std::array<char, 7> padding{};
};
static_assert(sizeof(ProcessTally) == 16 + sizeof(model::Tally));

// A sample in the kernel. Each field is a place in another list.
struct NamedSample {
  std::uint32_t tally = 0;
  std::uint32_t entry = 0;
  std::uint32_t function = 0;
};

struct ProfilerSettings {
  double most_per_second = 0;  // over the whole host
  double most_per_cpu_second = 0;
  base::Seconds read_every{};
  int density_at_start = 1;         // how many times the usual rate it takes in its first minutes
  bool with_forks = false;          // costs each new process a record, so never when serving
  bool calibrates_at_once = false;  // and not over the first minutes
  bool has_reserved_cpus = false;   // which nothing may interrupt once it has started
  model::ThunksInUse thunks;

  [[nodiscard]] constexpr int density_after(base::Seconds time) const {
    return time < std::chrono::minutes{3} ? density_at_start : 1;
  }
};

}  // namespace probes
