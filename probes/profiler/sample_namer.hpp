#pragma once

#include <map>
#include <unordered_map>

#include "model/kernel_time/call_chain.hpp"
#include "probes/profiler/kernel_addresses.hpp"
#include "probes/profiler/messages.hpp"

namespace probes {

// Gives samples the names of their entries and functions, so that no address has to leave. It keeps views of the
// symbols' names, so it must be made anew when those are read again.
class SampleNamer {
 public:
  explicit SampleNamer(const KernelSymbols& symbols) : symbols_{symbols} {}

  // Forgets the samples of the last read.
  // Names one sample in `one_in`, so that a densely sampled time weighs no more in a profile than any other.
  void start_batch(int one_in = 1);

  // `tally` is the place of its process's tally in the list that goes with these.
  void add(const ClockSample& sample, model::Place place, std::uint32_t tally);

  [[nodiscard]] const std::vector<NamedSample>& samples() const { return samples_; }
  [[nodiscard]] const std::vector<char>& names() const { return names_; }  // each ends with a null character
  // Samples in code with no symbol, which a module or a BPF program that was loaded since may explain.
  [[nodiscard]] std::size_t strangers() const { return strangers_; }

 private:
  const model::Frame& frame_at(std::uint64_t address);
  std::uint32_t number_of(std::string_view name);

  const KernelSymbols& symbols_;
  std::unordered_map<std::uint64_t, model::Frame> frames_;
  std::vector<const model::Frame*> chain_;
  std::map<std::string_view, std::uint32_t> numbers_;
  std::vector<NamedSample> samples_;
  std::vector<char> names_;
  std::size_t strangers_ = 0;
  int one_in_ = 1;
  int passed_over_ = 0;
};

}  // namespace probes
