#pragma once

#include <vector>

#include "probes/profiler/kernel_addresses.hpp"
#include "probes/profiler/messages.hpp"
#include "probes/profiler/sample_namer.hpp"

namespace probes {

// Turns samples into counts for each process.
class SampleCounter {
 public:
  explicit SampleCounter(KernelAddresses addresses) : addresses_{std::move(addresses)} {}

  // Marks this process, and those that it starts from now on.
  void follow(std::uint32_t process);

  // The namer, if there is one, gets each sample too.
  std::vector<ProcessTally> tally(Records records, SampleNamer* namer = nullptr);

 private:
  static constexpr std::size_t most_remembered = 2048;

  // What is remembered of a process, until another one takes its place in the table.
  struct Memory {
    std::uint32_t process = 0;
    std::uint32_t parent = 0;
    std::uint64_t code_page = 0;
  };

  Memory& memory_of(std::uint32_t process);
  [[nodiscard]] bool is_followed(std::uint32_t process) const;
  void note(const Fork& fork);
  void count(const ClockSample& sample, ProcessTally& into);

  KernelAddresses addresses_;
  std::vector<Memory> memories_ = std::vector<Memory>(most_remembered);
  std::vector<bool> followed_;  // by process ID, of which there are at most 4 million
};

}  // namespace probes
