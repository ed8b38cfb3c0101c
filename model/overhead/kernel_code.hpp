#pragma once

#include "model/overhead/profile.hpp"
#include "model/prices/prices.hpp"

namespace model {

// The samples of ordinary kernel code, and the marks of each thunk among them.
struct CodeSamples {
  double all = 0;
  ByThunk<double> marks;
  double late = 0;

  // Those among which a thunk's marks are counted. Returns are priced as if there were no retpolines.
  [[nodiscard]] double watched_for(Thunk thunk) const {
    return all - late - (thunk == Thunk::returns ? marks[Thunk::retpoline] : 0);
  }
};

// Leaves out the samples that a null call would have had, because the price of an entry covers them.
CodeSamples code_samples_in(const Tally& tally, double in_null_calls, const Profile& profile);

// Those of the known work that a thunk is calibrated on: the loop of datagrams for returns, the replica for retpolines.
CodeSamples calibration_samples(Thunk thunk, const Profile& profile);

// The price of kernel code, where nothing is known of the work.
Price code_price(const Prices& prices);

// The same, with each thunk's part taken from its marks. Few samples leave it nearly as it was. A price from a
// reference is of the real kernel with its thunks off, and stands. `earlier` are the same host's, and count for as much
// as they can say of other work.
Price code_price(const Prices& prices, const CodeSamples& own, const CodeSamples& earlier, const Profile& profile);

}  // namespace model
