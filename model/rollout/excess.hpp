#pragma once

#include <algorithm>
#include <vector>

#include "model/rollout/fleet.hpp"

namespace model::gate {

// Real servers leap and go quiet with no patch. This asks whether more of the patched hosts did so than that explains.
class Excess {
 public:
  // This only withholds a go, so it need not be beyond doubt.
  static constexpr double unlikely = 0.1;

  // `usual` is the share of the host's own past in which it happened.
  void add_patched(const FleetHost& host, bool has_happened, double usual);
  void add_control(bool has_happened);

  [[nodiscard]] const Hosts& hosts() const { return hosts_; }
  // Returns the binomial chance of so many with no patch, at the rate of the controls or of the past, whichever is
  // higher, and at no less than `least_rate`.
  [[nodiscard]] double chance(double least_rate = 0) const;
  [[nodiscard]] bool is_unexplained() const;

 private:
  Hosts hosts_;
  double patched_ = 0;
  double expected_ = 0;
  double controls_ = 0;
  double among_controls_ = 0;
};

}  // namespace model::gate
