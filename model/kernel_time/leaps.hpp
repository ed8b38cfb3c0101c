#pragma once

#include <vector>

#include "model/kernel_time/gains.hpp"

namespace model {

// The functions of one area that moved one way together. Its figures count samples.
struct Leap {
  Area area{};
  std::vector<std::pair<std::string, Gain>> functions;  // the one that moved most first
  Gain sum;
  double samples = 0;  // with a hook's part of the calls that could not be compared
  double error = 0;

  [[nodiscard]] bool is_clear() const;
};

// Those that are clear, and large enough to tell of among so many busy samples.
std::vector<Leap> leaps_in(const Gains& gains, double busy, bool with_whole_clock);

}  // namespace model
