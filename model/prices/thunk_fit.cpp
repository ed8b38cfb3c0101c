#include "model/prices/thunk_fit.hpp"

namespace model {
namespace {

// A smooth minimum, by the p-norm. Work that is partly copying or arithmetic loses in proportion to its marks. Once it
// is all calls, more marks only mean that it misses the caches at the starts of its functions.
double levelled_off(double loss, double ceiling) {
  constexpr double sharpness = 4;
  return ceiling > 0 ? loss / std::pow(1 + std::pow(loss / ceiling, sharpness), 1 / sharpness) : 0;
}

}  // namespace

const ThunkFit thunk_fit{.safe_ret = {0.55, 0.28, 1.2},
                         .plain = {0.3, 0.14, 0.66},
                         .its = {0.21, 0.0028, 0.7},
                         .ceiling = 0.84,
                         .retpolines = {0.93, 0.33, 2.3},
                         .returns_in_any_work = {0.68, 0.013, 2},
                         .retpolines_in_any_work = {0.17, 0.018, 0.86}};

const Estimate& ThunkFit::datagrams_under(ReturnThunk kind) const {
  if (kind == ReturnThunk::safe_ret) return safe_ret;
  return kind == ReturnThunk::its ? its : plain;
}

double ThunkFit::loss_to_returns(ReturnThunk kind, double replica_loss, double marks) const {
  const double of_datagrams = as_share(as_added_time(replica_loss) * datagrams_under(kind).value);
  return levelled_off(of_datagrams * marks, ceiling * replica_loss);
}

double ThunkFit::loss_to_retpolines(double replica_loss, double marks) const {
  return levelled_off(retpolines.value * replica_loss * marks, 1);
}

}  // namespace model
