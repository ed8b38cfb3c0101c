#pragma once

#include <deque>
#include <memory>

#include "probes/profiler/kernel_addresses.hpp"

namespace probes {

// Learns what the thunks in use cost on this CPU, a little at a time. Newer turns take the place of older ones.
class ThunkCalibration {
 public:
  static constexpr base::Seconds turn_length{0.016};
  static constexpr int enough_turns = 50;

  // Make it while the process can still open sockets.
  ThunkCalibration(const model::ThunksInUse& thunks, std::shared_ptr<MovableTrees> replica);

  // Times the replica with and without each thunk, in about a millisecond. Dense sampling would disturb that.
  void time_replica();

  // Samples the known work: the loop of datagrams for returns, and the replica for retpolines.
  void sample(OwnSamples& own, const KernelAddresses& addresses);
  // The two halves of that, for a test that has its own kernel.
  void sample_replica(OwnSamples& own);
  void add_datagrams(const model::Tally& more);

  [[nodiscard]] base::Seconds datagrams_in_a_turn() const;
  [[nodiscard]] const model::Tally& datagrams() const { return datagrams_; }
  [[nodiscard]] model::ThunkTrials trials() const;

 private:
  model::ThunksInUse thunks_;
  std::shared_ptr<MovableTrees> trees_;
  std::array<os::Descriptor, 2> sockets_;
  model::ByThunk<std::deque<double>> losses_;
  model::Tally datagrams_;
  model::ThunkTrial retpoline_;
  int datagram_turns_ = 0;
  int replica_turns_ = 0;
};

// Says when the next turns are due. They come quickly until there are enough, and then only to follow the machine.
class CalibrationPace {
 public:
  static constexpr int turns_at_start = 12;
  static constexpr int turns_for_a_single_look = 25;  // Its few samples of the workload are the larger error.
  static constexpr base::Seconds time_every{60};
  static constexpr base::Seconds sample_every{600};

  struct Due {
    bool timing = false;
    bool sampling = false;
  };

  CalibrationPace(int turns_taken, bool may_sample_again, base::Instant now)
      : turns_{turns_taken}, may_sample_again_{may_sample_again}, timed_at_{now}, sampled_at_{now} {}

  Due take(base::Instant now);

 private:
  int turns_;
  bool may_sample_again_;
  base::Instant timed_at_;
  base::Instant sampled_at_;
};

}  // namespace probes
