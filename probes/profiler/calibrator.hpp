#pragma once

#include <optional>

#include "probes/profiler/messages.hpp"
#include "probes/profiler/thunk_calibration.hpp"

namespace probes {

// Keeps the thunks' prices up to date. Without a replica, a thunk keeps the price that it has without the
// profiler, and the result names that source.
class Calibrator {
 public:
  Calibrator(const model::ThunksInUse& thunks, std::shared_ptr<MovableTrees> replica, bool with_indirect_calls,
             KernelAddresses addresses);

  void start(const ProfilerSettings& settings);
  void take_turn(base::Instant now);
  void report_in(SamplingStatus& status) const;

 private:
  bool with_indirect_calls_;
  KernelAddresses addresses_;
  std::optional<ThunkCalibration> calibration_;
  std::optional<CalibrationPace> pace_;
};

}  // namespace probes
