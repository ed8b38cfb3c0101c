#include "probes/profiler/thunk_calibration.hpp"

#include <sys/socket.h>

#include "os/checked.hpp"
#include "probes/probe.hpp"
#include "probes/replicas/trials.hpp"

namespace probes {
namespace {

constexpr std::size_t most_losses_kept = 120;
constexpr std::size_t datagram_bytes = 128;
constexpr int datagrams_at_a_time = 100;
constexpr std::size_t replica_passes_at_a_time = 50;
// Beside a return thunk, retpolines are the smaller cost.
constexpr double datagrams_part_of_a_shared_turn = 0.8;
constexpr base::Seconds least_time_between_turns{4};

std::array<os::Descriptor, 2> datagram_sockets() {
  std::array<int, 2> ends{};
  os::checked(::socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()), "cannot make sockets");
  return {os::Descriptor{ends[0]}, os::Descriptor{ends[1]}};
}

// Once there are enough turns, each new one makes all the earlier ones count for a little less.
double weight_of_earlier(int& taken) {
  if (taken < ThunkCalibration::enough_turns) {
    ++taken;
    return 1;
  }
  return 1 - 1.0 / taken;
}

}  // namespace

ThunkCalibration::ThunkCalibration(const model::ThunksInUse& thunks, std::shared_ptr<MovableTrees> replica)
    : thunks_{thunks}, trees_{std::move(replica)}, sockets_{datagram_sockets()} {}

void ThunkCalibration::time_replica() {
  const auto keep = [&](model::Thunk thunk, double loss) {
    losses_[thunk].push_back(loss);
    if (losses_[thunk].size() > most_losses_kept) losses_[thunk].pop_front();
  };
  const model::ThunksInUse returns{thunks_.returns};
  if (returns.any()) keep(model::Thunk::returns, loss_between(*trees_, returns, {}));
  if (thunks_.retpolines) keep(model::Thunk::retpoline, loss_between(*trees_, thunks_, returns));
}

base::Seconds ThunkCalibration::datagrams_in_a_turn() const {
  if (thunks_.returns == model::ReturnThunk::none) return {};
  return turn_length * (thunks_.retpolines ? datagrams_part_of_a_shared_turn : 1);
}

void ThunkCalibration::sample(OwnSamples& own, const KernelAddresses& addresses) {
  sample_replica(own);
  if (thunks_.returns == model::ReturnThunk::none) return;
  std::array<char, datagram_bytes> bytes{};
  const auto pass_datagrams = [&] {
    for (int turn = 0; turn < datagrams_at_a_time; ++turn) {
      ::send(sockets_[0].get(), bytes.data(), bytes.size(), 0);
      ::recv(sockets_[1].get(), bytes.data(), bytes.size(), 0);
    }
  };
  model::Tally tally;
  for (const auto& one : own.during(datagrams_in_a_turn(), pass_datagrams)) addresses.count(one, tally);
  add_datagrams(tally);
}

void ThunkCalibration::sample_replica(OwnSamples& own) {
  if (!thunks_.retpolines) return;
  const double weight = weight_of_earlier(replica_turns_);
  retpoline_.samples *= weight;
  retpoline_.in_thunk *= weight;
  trees_->move();
  const auto tree = trees_->with(thunks_);
  const auto run = [&] { timed(replica_passes_at_a_time, tree.run_all); };
  for (const auto& one : own.during(turn_length - datagrams_in_a_turn(), run)) {
    if (one.in_kernel || one.just_returned) continue;  // These are of the sampling's own calls.
    ++retpoline_.samples;
    if (one.just_called_indirectly || tree.retpoline.contains(one.address)) ++retpoline_.in_thunk;
  }
}

void ThunkCalibration::add_datagrams(const model::Tally& more) {
  (datagrams_ *= weight_of_earlier(datagram_turns_)) += more;
}

model::ThunkTrials ThunkCalibration::trials() const {
  model::ThunkTrials trials;
  trials[model::Thunk::retpoline] = retpoline_;
  for (const auto thunk : base::all_of<model::Thunk>()) {
    const auto& losses = losses_[thunk];
    if (losses.size() > 1) trials[thunk].loss = mean_loss({losses.begin(), losses.end()});
  }
  return trials;
}

CalibrationPace::Due CalibrationPace::take(base::Instant now) {
  const bool is_early = turns_ < ThunkCalibration::enough_turns;
  const Due due{now - timed_at_ >= (is_early ? least_time_between_turns : time_every),
                may_sample_again_ && now - sampled_at_ >= (is_early ? least_time_between_turns : sample_every)};
  if (due.timing) timed_at_ = now;
  if (due.sampling) sampled_at_ = now;
  if (due.sampling && is_early) ++turns_;
  return due;
}

}  // namespace probes
