#pragma once

#include <map>
#include <memory>
#include <random>
#include <vector>

#include "probes/profiler/messages.hpp"
#include "probes/profiler/sample_stream.hpp"

namespace probes {

// A stream of samples for each CPU, which together keep to the host's rate.
class CpuStreams {
 public:
  // `wanted` says what each sample is to hold.
  CpuStreams(const ProfilerSettings& settings, const SampleStream::Target& wanted)
      : settings_{settings}, wanted_{wanted} {}

  [[nodiscard]] base::Seconds period() const;  // on average
  [[nodiscard]] int density() const { return density_; }
  [[nodiscard]] std::size_t size() const { return streams_.size(); }

  Records drain(base::Instant now);

  // Opens a stream on each of these CPUs that has no live one, and closes the rest. They sample at `density` times
  // the usual rate, and must be drained that much more often.
  void cover(const std::vector<int>& cpus, int density, base::Instant now);

 private:
  struct CpuStream {
    std::unique_ptr<SampleStream> stream;
    base::Instant alive_at;
  };

  ProfilerSettings settings_;
  SampleStream::Target wanted_;
  base::Seconds shortest_period_{};
  int density_ = 1;
  int reads_ = 0;
  std::minstd_rand random_;
  std::map<int, CpuStream> streams_;
};

}  // namespace probes
