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

// A slow clock source turns reading the time into a system call that the earlier profile does not have. So after a
// change of source, the clock's functions are held against all other busy time.
void compare_clock_as_a_whole(Gains& gains, const KernelProfile& before, const KernelProfile& after);

}  // namespace model
