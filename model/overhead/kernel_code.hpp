#pragma once

#include "model/overhead/profile.hpp"
#include "model/prices/prices.hpp"

namespace model {

// The samples of ordinary kernel code, and those of them that were in each thunk.
struct CodeSamples {
  double all = 0;
  ByThunk<double> in_thunks;
  double late = 0;

  [[nodiscard]] double on_time() const { return all - late; }
};

// Leaves out the samples that a null call would have had, because the price of an entry covers them.
CodeSamples code_samples_in(const Tally& tally, double in_null_calls, const Profile& profile);

// What a loop of datagrams loses to a return thunk, from what the replica loses to it.
Estimate datagram_loss(Estimate replica_loss, ReturnThunk kind);

// The time that a thunk costs, for each second that is found in it. Nothing where the profiler could not learn that.
std::optional<Estimate> thunk_factor(Thunk thunk, ReturnThunk kind, const Profile& profile);

// The price of kernel code, with each thunk's part taken from the samples in it. Few samples leave it nearly as it was.
// A price from a reference is of the real kernel with its thunks off, and stands.
// `earlier` are the same host's, and count for as much as they can say of other work.
Price sampled_code_price(const Prices& prices, const CodeSamples& own, const CodeSamples& earlier,
                         const Profile& profile);

}  // namespace model
