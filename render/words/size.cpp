#include "render/words/size.hpp"

#include "model/comparison/judgement.hpp"
#include "render/words/numbers.hpp"

namespace render {
namespace {

// An interval that leaves even the sign open must be narrower to be of use. This one is about 20% either way.
constexpr double widest_range_around_zero = 1.5;

std::string amount_of_move(model::Series series, const model::Comparison& comparison) {
  const auto change = telling_change(series, comparison);
  return change ? more_or_less_text(change->value) : least_move_text(comparison.signal(series).change.value());
}

}  // namespace

std::optional<model::Change> telling_change(model::Series series, const model::Comparison& comparison) {
  const auto& signal = comparison.signal(series);
  const auto& change = signal.change;
  if (!change || change->width() > model::widest_telling_range) return std::nullopt;
  if (signal.has_moved()) return change;
  // The figure takes all of a step in user time for traffic, and so may have the wrong sign.
  if (comparison.has<model::cause::UserTimeStepped>() && comparison.verdict != model::Verdict::regression)
    return std::nullopt;
  // Short of saturation, headroom is only the change in CPU time in other words.
  if (series == model::Series::tps && !comparison.tps_decides &&
      comparison.signal(model::Series::cpu).change.value_or(*change).width() > widest_range_around_zero)
    return std::nullopt;
  const bool has_sign = change->low > 0 || change->high < 0;
  return has_sign || change->width() <= widest_range_around_zero ? change : std::nullopt;
}

std::string loss_words(const model::Comparison& comparison) {
  using enum model::Series;
  const auto is_worse = [&](model::Series series) {
    return comparison.signal(series).verdict == model::Verdict::regression;
  };
  if (is_worse(cpu)) return amount_of_move(cpu, comparison) + " CPU time";
  if (!is_worse(system)) return "to do " + amount_of_move(tps, comparison) + " work at full load";
  if (const auto total = telling_change(cpu, comparison); total && total->value >= model::least_share_that_counts)
    return more_or_less_text(total->value) + " CPU time";
  const auto implied = comparison.implied_by_system();
  if (implied && telling_change(system, comparison)) return more_or_less_text(*implied) + " CPU time";
  return amount_of_move(system, comparison) + " system time";
}

std::string least_move_text(const model::Change& change) {
  return "at least " + more_or_less_text(change.value > 0 ? change.low : change.high);
}

}  // namespace render
