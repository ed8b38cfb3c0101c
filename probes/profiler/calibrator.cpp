#include "probes/profiler/calibrator.hpp"

#include <tuple>

#include "base/attempt.hpp"

namespace probes {

Calibrator::Calibrator(const model::ThunksInUse& thunks, std::shared_ptr<MovableTrees> replica,
                       bool with_indirect_calls, KernelAddresses addresses)
    : with_indirect_calls_{with_indirect_calls}, addresses_{std::move(addresses)} {
  if (thunks.any() && replica) calibration_.emplace(thunks, std::move(replica));
}

void Calibrator::start(const ProfilerSettings& settings) {
  if (!calibration_) return;
  int first_turns = settings.has_reserved_cpus ? ThunkCalibration::enough_turns : CalibrationPace::turns_at_start;
  if (settings.calibrates_at_once) first_turns = CalibrationPace::turns_for_a_single_look;
  for (int turn = 0; turn < first_turns; ++turn) calibration_->time_replica();
  OwnSamples own{with_indirect_calls_};
  for (int turn = 0; turn < first_turns; ++turn) calibration_->sample(own, addresses_);
  pace_.emplace(settings.calibrates_at_once ? ThunkCalibration::enough_turns : first_turns, !settings.has_reserved_cpus,
                std::chrono::steady_clock::now());
}

void Calibrator::take_turn(base::Instant now) {
  // The exporter's next request must not have to wait for a turn that gets little CPU time.
  constexpr base::Seconds longest_turn{1};
  if (!pace_) return;
  const auto due = pace_->take(now);
  if (due.timing) calibration_->time_replica();
  if (!due.sampling) return;
  // A turn that fails, as for want of locked memory, leaves the earlier ones standing.
  std::ignore = base::attempt([&] {
    OwnSamples own{with_indirect_calls_, now + longest_turn};
    calibration_->sample(own, addresses_);
  });
}

void Calibrator::report_in(SamplingStatus& status) const {
  if (!calibration_) return;
  status.datagrams = calibration_->datagrams();
  status.thunk_trials = calibration_->trials();
}

}  // namespace probes
