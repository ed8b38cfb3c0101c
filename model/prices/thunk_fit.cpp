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

const ThunkFit thunk_fit{.safe_ret = {0.46, 0.23, 1.1},
                         .plain = {0.29, 0.13, 0.67},
                         .its = {0.2, 0.068, 0.53},
                         .ceiling = 0.85,
                         .retpolines = {1, 0.44, 2.4},
                         .returns_in_any_work = {0.77, 0.013, 2},
                         .retpolines_in_any_work = {0.19, 0.013, 0.92}};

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
