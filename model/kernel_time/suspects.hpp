#pragma once

#include "model/kernel_time/causes.hpp"
#include "model/kernel_time/leaps.hpp"

namespace model {

// The areas whose doubtful gains are large, with the largest first. It also takes out the leaps that caches would
// explain: those on disk that are still cold while the host settles, or the CPU's if the workload outgrew them.
std::vector<Suspect> take_suspects(const Gains& gains, std::vector<Leap>& leaps, double busy, bool is_settling);

}  // namespace model
