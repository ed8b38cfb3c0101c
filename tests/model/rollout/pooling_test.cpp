#include "model/rollout/pooling.hpp"
#include "model/rollout/load_curve.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

TEST_CASE("the pooled step moves with the patched hosts' steps, and not with what all hosts share") {
  const int seed = GENERATE(range(0, 20));
  CAPTURE(seed);
  Random random{seed};
  model::gate::Sides sides;
  for (auto* side : {&sides.patched, &sides.controls}) {
    for (auto count = 3 + random.below(8); count > 0; --count)
      side->push_back({random.between(-0.3, 0.3), random.between(0.03, 0.3)});
  }
  const auto before = model::gate::pooled({sides}, 3).value();
  CHECK(before.lower_value <= before.value);
  CHECK(before.controls_error < before.error);
  CHECK(before.margin(0.01) > before.margin(0.1));
  for (auto& step : sides.patched) step.value += 0.3;
  for (auto& step : sides.controls) step.value += 0.2;
  const auto after = model::gate::pooled({sides}, 3).value();
  CHECK(after.value == Approx(before.value + 0.1).margin(1e-6));
  CHECK(after.error == Approx(before.error));
}

TEST_CASE("one steady host among noisy ones can neither hold a rollout nor clear it") {
  model::gate::Sides sides{{{0.3, 0.02}, {0.01, 0.3}, {0, 0.3}, {-0.02, 0.3}},
                           std::vector<model::gate::Step>(20, {0, 0.02})};
  CHECK(model::gate::pooled({sides}, 3).value().lower_value == Approx(0).margin(0.02));
  sides.patched.front().value = 0;
  CHECK(model::gate::pooled({sides}, 3).value().highest_mean_if_uneven(0.05) > 0.06);
}

TEST_CASE("a load curve finds the law behind a step between days, and knows no load that it has not seen") {
  const int seed = GENERATE(range(0, 10));
  CAPTURE(seed);
  Random random{seed};
  const double power = random.between(0.3, 1.2);
  std::vector<model::gate::LoadCurve::Sample> samples;
  for (int index = 0; index < 480; ++index) {
    const double load = random.between(0, 1) + (index < 240 ? 0 : 0.2);
    samples.push_back({load, power * load + (index < 240 ? 0 : 0.15) + random.between(-0.02, 0.02), index / 48});
  }
  const model::gate::LoadCurve curve{samples};
  CHECK(curve.cost_at(1).value() - curve.cost_at(0.2).value() == Approx(0.8 * power).margin(0.03));
  CHECK_FALSE(curve.cost_at(1.5));
  CHECK_FALSE(curve.cost_at(-0.3));
}
