#pragma once

#include "model/kernel_time/causes.hpp"
#include "model/kernel_time/leaps.hpp"

namespace model {

// The areas whose doubtful gains are large, with the largest first. While the host settles, it also takes those leaps
// out that cold caches would explain.
std::vector<Suspect> take_suspects(const Gains& gains, std::vector<Leap>& leaps, double busy, bool is_settling);

}  // namespace model
