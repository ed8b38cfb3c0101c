#include "model/comparison/judgement.hpp"

#include <cmath>

namespace model {
namespace {

// A move that does not count is still there, so it is `unchanged` only if its own interval says so.
void discount(Signal& signal) { signal.verdict = verdict_without_a_move(signal.change.value()); }

bool bears_out(const Signal& total, Verdict of_system, double implied) {
  if (total.verdict == of_system) return true;
  const auto& [value, low, high] = total.change.value();
  if (of_system == Verdict::regression) return high >= implied;
  // An improvement clears the patch, so the total must lean the same way and leave no room for a large cost.
  return low <= implied && value < 0 && high < ruled_out_by_unchanged;
}

std::optional<Cause> why_system_time_does_not_count(const Comparison& comparison) {
  const auto& system = comparison.signal(Series::system);
  const auto& total = comparison.signal(Series::cpu);
  const auto implied = comparison.implied_by_system();
  if (!system.has_moved() || !implied || !total.change) return std::nullopt;
  const cause::SystemMove move{system.change.value().value, *implied};
  if (std::abs(*implied) < least_share_that_counts) return cause::SystemChangeSmall{move};
  if (!bears_out(total, system.verdict, *implied)) return cause::SystemChangeNotInTotal{move};
  return std::nullopt;
}

// Slower programs take more user time, which passes for more work done at a lower cost.
void doubt_user_time(Signal& signal, bool has_stepped) {
  if (signal.verdict == Verdict::improvement) discount(signal);
  if (has_stepped) signal.verdict = unless_reassuring(signal.verdict);
}

// System time is the sharper signal, and can show a move that the total cannot. Only the total can clear a patch.
Verdict verdict_on_patch(const Comparison& comparison) {
  const auto& system = comparison.signal(Series::system);
  const auto& total = comparison.signal(Series::cpu);
  std::vector<Verdict> verdicts{total.verdict};
  if (system.has_moved()) verdicts.push_back(total.change ? system.verdict : unless_reassuring(system.verdict));
  if (comparison.tps_decides) verdicts.push_back(comparison.signal(Series::tps).verdict);
  return overall_verdict(verdicts);
}

}  // namespace

void judge(Comparison& comparison, double min_change) {
  for (auto& signal : comparison.signals) {
    signal.verdict = verdict_on(signal.change, signal.series == Series::tps ? Better::more : Better::less, min_change);
    if (signal.series.decides() && comparison.has<cause::UserTimeAsLoad>())
      doubt_user_time(signal, comparison.has<cause::UserTimeStepped>());
  }
  if (const auto reason = why_system_time_does_not_count(comparison)) {
    auto& system = *std::ranges::find(comparison.signals, SeriesKey{Series::system}, &Signal::series);
    discount(system);
    if (comparison.has<cause::UserTimeStepped>()) system.verdict = Verdict::inconclusive;
    comparison.confounders.push_back({*reason});
  }
  comparison.verdict = verdict_on_patch(comparison);
}

}  // namespace model
