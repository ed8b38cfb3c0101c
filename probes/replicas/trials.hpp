#pragma once

#include "model/forecast/replica_losses.hpp"
#include "probes/replicas/call_tree.hpp"

namespace probes {

// The share of the time with the first thunks that the second do not take, from about half a millisecond of timing at a
// new address.
double loss_between(MovableTrees& trees, const model::ThunksInUse& with, const model::ThunksInUse& without);

// The mean of such losses, with two standard errors either way. There must be at least two.
model::Estimate mean_loss(const std::vector<double>& losses);

// Times the replica with each kind of thunk, which takes some tens of milliseconds. Throws where it cannot run.
model::ReplicaLosses time_all_thunks();

}  // namespace probes
