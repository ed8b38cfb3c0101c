#pragma once

#include <optional>
#include <vector>

#include "model/time.hpp"

namespace model {

// How much of a rise (`up`) or of a fall (`down`) may have another cause than the patch, as logarithms.
struct Bias {
  double up = 0;
  double down = 0;

  static constexpr Bias either_way(double amount) { return {amount, amount}; }
  static constexpr Bias towards(double shift) { return shift > 0 ? Bias{shift, 0} : Bias{0, -shift}; }
  [[nodiscard]] constexpr Bias reversed() const { return {down, up}; }
};
constexpr Bias operator+(const Bias& one, const Bias& other) { return {one.up + other.up, one.down + other.down}; }

// One bin of one signal. Load and value are logarithms, so a shift is a ratio.
struct Point {
  Seconds age{};  // since the start of its window
  bool is_after = false;
  double load = 0;
  double value = 0;
};

// How much higher the values lie after the patch than before it, at the same load.
struct Shift {
  double value = 0;
  double margin = 0;  // half of the 95% interval, from the scatter between blocks
  // From 0, where the load alone tells which side of the patch a point is on, to about 1, where it tells nothing.
  double overlap = 0;
  // The difference in load that is left in `value`, because the loads are too steady to show what load does.
  double unmatched_load = 0;
  bool is_short = false;  // there was too little before the patch for blocks of the full length
  // What the points that got little weight, such as a backup's or the peak's, would add to `value` if they counted.
  double left_out = 0;
  // Less than a block after the patch may be a nightly job. This is how far such a stretch has strayed before.
  Bias from_jobs;
};

// The points of each side must be in order of age.
// Nothing with too few points on either side, or too few blocks. This folder's README.md has the method.
std::optional<Shift> shift_in(const std::vector<Point>& points, Seconds block);

}  // namespace model
