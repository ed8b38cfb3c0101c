#pragma once

#include <set>

#include "model/steps/daily_costs.hpp"

// How one host's cost stepped across one day. Every cost is a logarithm.

namespace model {

// The days that are compared. The step's own day and those of settling are left out.
struct StepWindow {
  static constexpr int fewest_days = 2;  // on each side

  // As long as the settings ask, but clear of the host's other patches, whose days are given.
  static StepWindow around(int day, const std::set<int>& other_patches, const CompareSettings& settings);

  int first = 0;
  int day = 0;
  int settled = 0;
  int end = 0;

  // Whether none of these patches, nor their settling, falls in it.
  [[nodiscard]] bool is_clear_of(const std::set<int>& patches) const;

  auto operator<=>(const StepWindow&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// The mean of two steps: over the nearest days, which wander least, and over the whole window, which scatters least.
std::optional<double> step_in(const BlockCosts& by_day, const StepWindow& window, std::size_t fewest_days_after);

// The scale is how large such a step usually is on this host, on days that are clear of `patches`.
double scale_of_steps(const BlockCosts& by_day, const std::set<int>& patches, const CompareSettings& settings);

}  // namespace model
