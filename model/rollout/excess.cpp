#include "model/rollout/excess.hpp"

#include <boost/math/distributions/binomial.hpp>

namespace model::gate {

void Excess::add_patched(const FleetHost& host, bool has_happened, double usual) {
  if (has_happened) hosts_.push_back(&host);
  ++patched_;
  expected_ += usual;
}

void Excess::add_control(bool has_happened) {
  ++controls_;
  among_controls_ += has_happened ? 1 : 0;
}

double Excess::chance(double least_rate) const {
  if (hosts_.empty()) return 1;
  const double rate = std::max({expected_ / patched_, among_controls_ / std::max(controls_, 1.0), least_rate});
  const boost::math::binomial count{patched_, std::min(rate, 1.0)};
  return boost::math::cdf(boost::math::complement(count, static_cast<double>(hosts_.size()) - 1));
}

bool Excess::is_unexplained() const { return chance() < unlikely; }

}  // namespace model::gate
