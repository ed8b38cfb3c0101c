#pragma once

#include <optional>
#include <vector>

#include "base/names.hpp"

namespace model {

enum class Verdict { regression, improvement, unchanged, inconclusive };
constexpr auto names_of(Verdict /*tag*/) {
  using enum Verdict;
  return std::to_array<base::Named<Verdict>>({{regression, "regression"},
                                              {improvement, "improvement"},
                                              {unchanged, "unchanged"},
                                              {inconclusive, "inconclusive"}});
}

// After against before, less 1, with its 95% interval.
struct Change {
  double value = 0;
  double low = 0;
  double high = 0;

  // The high end over the low end, as multiples of before.
  [[nodiscard]] double width() const { return (1 + high) / (1 + low); }
};

// An interval that is wider than this says next to nothing of the size of a change.
inline constexpr double widest_telling_range = 3;

// Nothing where the data bound the change so loosely that the arithmetic overflowed.
std::optional<Change> if_finite(const Change& change);

// A signal is unchanged once its interval rules out a change of this size, either way.
inline constexpr double ruled_out_by_unchanged = 0.10;

enum class Better { less, more };

Verdict verdict_on(const std::optional<Change>& change, Better better, double min_change);

// Either `unchanged` or `inconclusive`.
Verdict verdict_without_a_move(const Change& change);

// A cost may hide in the gaps of partial data, so such data cannot clear a patch.
constexpr Verdict unless_reassuring(Verdict verdict) {
  return verdict == Verdict::regression ? verdict : Verdict::inconclusive;
}

// A regression outweighs an improvement, and that outweighs the rest. With no verdicts, nothing is known.
Verdict overall_verdict(const std::vector<Verdict>& verdicts);

}  // namespace model
