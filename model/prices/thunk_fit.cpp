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

const ThunkFit thunk_fit{.safe_ret = {1.2, 0.67, 2.6},
                         .plain = {0.15, 0.066, 0.36},
                         .its = {0.09, 0.033, 0.27},
                         .elasticity = 0.48,
                         .ceiling = 0.91,
                         .retpolines = {1.1, 0.45, 3.2},
                         .returns_in_any_work = {0.82, 0.013, 2.2},
                         .retpolines_in_any_work = {0.24, 0.013, 1.6}};

const Estimate& ThunkFit::datagrams_under(ReturnThunk kind) const {
  if (kind == ReturnThunk::safe_ret) return safe_ret;
  return kind == ReturnThunk::its ? its : plain;
}

double ThunkFit::added_to_datagrams(ReturnThunk kind, double replica_loss) const {
  // The results hold no smaller time than this. Below it, a root would make a thunk that is nearly free look dear.
  constexpr double least_fitted = 0.25;
  const double added = as_added_time(replica_loss);
  const double fitted = std::max(added, least_fitted);
  return datagrams_under(kind).value * std::pow(fitted, elasticity) * added / fitted;
}

double ThunkFit::loss_to_returns(ReturnThunk kind, double replica_loss, double marks) const {
  return levelled_off(as_share(added_to_datagrams(kind, replica_loss)) * marks, ceiling * replica_loss);
}

double ThunkFit::loss_to_retpolines(double replica_loss, double marks) const {
  return levelled_off(retpolines.value * replica_loss * marks, 1);
}

}  // namespace model
