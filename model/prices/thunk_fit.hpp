#pragma once

#include "model/mitigations/defences.hpp"
#include "model/prices/slow_down.hpp"

// How the replica's loss to a thunk becomes a workload's. A "mark" is a sample that shows a thunk at work.

namespace model {

// `tests/accuracy/run fit` makes every one of these again, from the results in tests/accuracy/results/.
// The ends of an interval are how far a workload's true added time may lie from the estimate, with the same scale.
struct ThunkFit {
  // The time that each return thunk adds to a loop of datagrams, on a CPU where it doubles the replica's time.
  Estimate safe_ret;
  Estimate plain;
  Estimate its;
  // The exponent of a power law: how closely that time follows the replica's from one CPU to another. It is below 1,
  // as real code also waits for memory, and so differs less between CPUs than the replica does.
  double elasticity = 0;
  // The most that real code loses to a return thunk, as a part of what the replica loses. The replica is all calls.
  double ceiling = 0;
  // What a retpoline's mark costs in the kernel, as a multiple of what one costs in the replica.
  Estimate retpolines;

  // A forecast has no marks of a thunk that is off. These are the time that a return thunk adds to any work, against
  // what it adds to the datagrams, and the time that retpolines add to any work, against the replica.
  Estimate returns_in_any_work;
  Estimate retpolines_in_any_work;

  [[nodiscard]] const Estimate& datagrams_under(ReturnThunk kind) const;
  [[nodiscard]] double added_to_datagrams(ReturnThunk kind, double replica_loss) const;
  // Both take the workload's share of marks as a multiple of the known work's: the datagrams', or the replica's.
  [[nodiscard]] double loss_to_returns(ReturnThunk kind, double replica_loss, double marks) const;
  [[nodiscard]] double loss_to_retpolines(double replica_loss, double marks) const;
};

extern const ThunkFit thunk_fit;

}  // namespace model
