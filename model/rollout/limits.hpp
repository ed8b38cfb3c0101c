#pragma once

#include <cmath>

#include "model/comparison/verdict.hpp"
#include "model/rollout/effect.hpp"
#include "model/rollout/excess.hpp"

namespace model::gate {

// These say when an effect holds a rollout, and when it lets it go.
struct Limits {
  // The gate is asked again and again, and a new answer tells little until the data have doubled. From two hours to two
  // weeks that is seven times. Each of them gets a seventh of the 2.5% on each side, which is Bonferroni's correction.
  static constexpr double chance_at_a_look = 0.025 / 7;
  static constexpr double least_likelihood_ratio = 0.05;

  double ruled_out = 0;  // by a go; half of it holds
  // So many effects are looked at, any of which would hold the rollout, or would make it wait.
  double holding_tests = 1;
  double doubting_tests = 1;

  [[nodiscard]] static double lowest(const Effect& effect, double tests = 1) {
    return effect.lower_value - effect.cold - effect.margin(chance_at_a_look / tests);
  }
  [[nodiscard]] static double highest(const Effect& effect) {
    return std::max(effect.value + effect.margin(chance_at_a_look),
                    effect.highest_mean_if_uneven(least_likelihood_ratio));
  }
  [[nodiscard]] static std::optional<Change> change_of(const Effect& effect) {
    return if_finite({std::expm1(effect.value), std::expm1(lowest(effect)), std::expm1(highest(effect))});
  }

  [[nodiscard]] bool holds(const Effect& effect, double tests = 1) const {
    return lowest(effect, tests * holding_tests) > 0 && std::expm1(effect.value) >= ruled_out / 2;
  }
  // This is only to stand in the way of a go, so it need not be beyond doubt.
  [[nodiscard]] bool is_likely(const Effect& effect, double tests = 1) const {
    return effect.value > effect.margin(Excess::unlikely / (tests * doubting_tests));
  }
};

}  // namespace model::gate
