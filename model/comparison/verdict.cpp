#include "model/comparison/verdict.hpp"

#include <algorithm>
#include <cmath>

namespace model {

std::optional<Change> if_finite(const Change& change) {
  const double in_percent = 100 * (change.value + change.low + change.high);
  return std::isfinite(in_percent) ? std::optional{change} : std::nullopt;
}

Verdict verdict_on(const std::optional<Change>& change, Better better, double min_change) {
  if (!change) return Verdict::inconclusive;
  const bool rose = change->low > 0 && change->value >= min_change;
  const bool fell = change->high < 0 && change->value <= -min_change;
  if (rose || fell) return rose == (better == Better::more) ? Verdict::improvement : Verdict::regression;
  return verdict_without_a_move(*change);
}

Verdict verdict_without_a_move(const Change& change) {
  return std::max(-change.low, change.high) < ruled_out_by_unchanged ? Verdict::unchanged : Verdict::inconclusive;
}

Verdict overall_verdict(const std::vector<Verdict>& verdicts) {
  using enum Verdict;
  for (const auto verdict : {regression, improvement, inconclusive, unchanged}) {
    if (std::ranges::find(verdicts, verdict) != verdicts.end()) return verdict;
  }
  return inconclusive;
}

}  // namespace model
