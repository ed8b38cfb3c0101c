#include "model/rollout/recent_costs.hpp"
#include "support/catch.hpp"
#include "support/patched_fleet.hpp"

namespace {

const model::RolloutSignal& cpu_of(const model::WaveOutcome& outcome) { return outcome.signals.at(model::Series::cpu); }

}  // namespace

TEST_CASE_METHOD(PatchedFleet, "a release on every host neither stops a harmless patch nor hides a costly one") {
  const auto [cost, release, decision] = GENERATE(table<double, double, model::Decision>(
      {{1, 1.15, model::Decision::go}, {1.12, 0.89, model::Decision::hold}, {0.9, 1, model::Decision::go}}));
  add(4, {.kernels = {{0.3, "2"}}, .cost = cost, .release = release});
  add(5, {.release = release});
  const auto found = judge();
  const auto change = cpu_of(found.outcome).change.value();
  CHECK(found.outcome.decision == decision);
  CHECK(change.low < cost - 1);
  CHECK(cost - 1 < change.high);
  CHECK(change.value == Approx(cost - 1).margin(0.02));
  CHECK(cpu_of(found.outcome).shared == Approx(release - 1).margin(0.02));
  CHECK(found.outcome.patched == 4);
  CHECK(found.outcome.controls == 5);
  CHECK(!found.fills_at);
}

TEST_CASE_METHOD(PatchedFleet, "each wave is held against the hosts without a patch over its own dates") {
  until_day = 30;
  add(3, {.kernels = {{0, "2"}}, .cost = 1.1, .release = 1.2, .release_day = 8});
  add(3, {.kernels = {{7, "2"}}, .cost = 1.1, .release = 1.2, .release_day = 8});
  SECTION("with hosts that were never patched") {
    add(3, {.release = 1.2, .release_day = 8});
    CHECK(cpu_of(judge().outcome).compared == 6);
  }
  SECTION("with only the next wave") {
    const auto found = judge();
    CHECK(cpu_of(found.outcome).compared == 3);
    CHECK(found.has_controls_of_other_waves);
    CHECK(found.hosts.back().omission == model::Omission::no_controls);
  }
  CHECK(cpu_of(judge().outcome).change->value == Approx(0.1).margin(0.02));
}

TEST_CASE_METHOD(PatchedFleet, "too few hosts or days give no figure") {
  const auto [patched, controls, days] =
      GENERATE(table<int, int, double>({{6, 0, 17}, {4, 2, 17}, {2, 4, 17}, {3, 3, 2.5}, {0, 4, 17}}));
  until_day = days;
  add(patched, {.kernels = {{0, "2"}}, .cost = 1.3});
  add(controls, {});
  const auto outcome = judge().outcome;
  CHECK(outcome.decision == model::Decision::wait);
  CHECK(outcome.verdict == model::Verdict::inconclusive);
  CHECK_FALSE(outcome.has_figure());
  CHECK(std::cmp_equal(outcome.patched, patched));
}

TEST_CASE_METHOD(PatchedFleet, "an outlier is named, a failover is left out, and neither moves the figure") {
  add(1, {.kernels = {{0, "2"}}, .cost = 1.6});
  add(1, {.kernels = {{0, "2"}}, .stops_on = 0});
  add(6, {.kernels = {{0, "2"}}});
  add(4, {});
  const auto found = judge();
  CHECK(found.outcome.decision != model::Decision::hold);
  CHECK(cpu_of(found.outcome).change->value == Approx(0).margin(0.02));
  CHECK(std::ranges::count_if(found.hosts, &model::HostOutcome::is_outlier) == 1);
  CHECK(found.hosts[0].is_outlier);
  CHECK(found.hosts[0].change() == Approx(0.6).margin(0.05));
  CHECK(found.hosts[1].omission == model::Omission::load_stopped);
  CHECK(found.outcome.patched == 7);
}

TEST_CASE_METHOD(PatchedFleet, "each group has its own controls, and harm to one holds the rollout") {
  add(3, {.kernels = {{0, "2"}}, .cost = 1.15, .group = "db"});
  add(3, {.group = "db"});
  add(5, {.kernels = {{0, "2"}}, .group = "web", .release = 1.3});
  add(3, {.group = "web", .release = 1.3});
  const auto found = judge();
  CHECK(found.groups.at("db").decision == model::Decision::hold);
  CHECK(found.groups.at("web").decision == model::Decision::go);
  CHECK(found.outcome.decision == model::Decision::hold);
}

TEST_CASE_METHOD(PatchedFleet,
                 "the latest rollout is told from the one before, from a rollback and from a stray patch") {
  add(3, {.kernels = {{-12, "2"}, {0, "3"}}});
  add(1, {.kernels = {{-12, "2"}, {0, "3"}, {6, "2"}}});
  add(1, {.kernels = {{-12, "2"}, {0, "3"}, {0.1, "4"}}});
  add(3, {.kernels = {{-11, "2"}}});
  const auto latest = judge();
  CHECK(latest.outcome.patched == 5);
  CHECK(latest.outcome.controls == 3);
  CHECK(cpu_of(latest.outcome).compared == 5);
  CHECK(latest.patches->from == on(0));
  CHECK(judge(on(-12 * day)).patches->from == on(-12 * day));
}

TEST_CASE("the pooled change moves with the steps, turns with their sign, and lies in its interval") {
  const int seed = GENERATE(range(0, 10));
  CAPTURE(seed);
  Random random{seed};
  model::Stratum stratum;
  for (auto* side : {&stratum.patched, &stratum.controls}) {
    for (auto count = 3 + random.below(8); count > 0; --count)
      side->push_back({random.between(-0.3, 0.3), random.between(0.03, 0.3)});
  }
  const auto change = model::pooled_change({stratum});
  CHECK(change.low < change.value);
  CHECK(change.value < change.high);
  for (auto& step : stratum.patched) step.value = 0.1 - step.value;
  CHECK(std::log1p(model::pooled_change({stratum}).value) == Approx(0.1 - std::log1p(change.value)).margin(1e-9));
}

TEST_CASE_METHOD(PatchedFleet, "every host publishes its recent steps, and marks that of its own patch") {
  until_day = GENERATE(0.5, 9.5);
  add(1, {.kernels = {{0.25, "2"}}, .cost = 1.1, .release = 1.2, .release_day = 0.25});
  add(1, {.release = 1.2, .release_day = 0.25});
  for (const bool is_patched : {true, false}) {
    const auto cost = model::recent_costs_of(history_of(is_patched ? 0 : 1), usual_windows).front();
    const auto on_the_day = std::ranges::find(cost.steps, on(0), &model::RecentCost::Step::day);
    REQUIRE(on_the_day != cost.steps.end());
    CHECK(on_the_day->is_patch == is_patched);
    CHECK(on_the_day->is_steady);
    CHECK(on_the_day->change == Approx(is_patched ? 0.32 : 0.2).margin(0.06));
    CHECK(std::ranges::count(cost.steps, true, &model::RecentCost::Step::is_patch) == (is_patched ? 1 : 0));
    if (until_day > 1) CHECK(cost.now == Approx(is_patched ? 1.32 : 1.2).margin(0.04));
  }
}

TEST_CASE_METHOD(PatchedFleet, "a host that steps by itself all the time says that it is not steady") {
  add(1, {});
  auto history = history_of(0);
  for (auto& interval : history.front().intervals) {
    const bool is_dear = (model::day_of(interval.start, usual_windows) / 4) % 2 == 0;
    interval.set(model::Series::system, *interval[model::Series::system] * (is_dear ? 1.8 : 1));
  }
  const auto costs = model::recent_costs_of(history, usual_windows);
  CHECK(!costs.front().steps.back().is_steady);
  CHECK(costs.back().steps.back().is_steady);
}

TEST_CASE_METHOD(PatchedFleet, "the hosts that were not rolled back do not clear a patch") {
  add(4, {.kernels = {{0, "2"}, {3.5, "1"}}, .cost = 1.4});
  add(4, {.kernels = {{0, "2"}}});
  add(4, {});
  const auto found = judge();
  CHECK(found.outcome.decision == model::Decision::wait);
  CHECK(found.hosts[0].omission == model::Omission::rolled_back);
}

TEST_CASE_METHOD(PatchedFleet, "a second try at a kernel is judged, and a rollback never") {
  add(3, {.kernels = {{-12, "2"}, {-11.7, "1"}, {0, "2"}}, .cost = 1.3});
  add(1, {.kernels = {{-9, "3"}, {0, "1"}}, .cost = 1.3});
  add(3, {});
  CHECK(judge().outcome.decision == model::Decision::hold);
  CHECK_FALSE(judge(on(0)).hosts[3].patched_at);
}

TEST_CASE_METHOD(PatchedFleet, "a harmless kernel on many hosts does not outvote a costly one on a few") {
  add(12, {.kernels = {{0, "2"}}});
  add(3, {.kernels = {{1, "other"}}, .cost = 1.3});
  add(4, {});
  const auto found = judge();
  CHECK(found.outcome.decision == model::Decision::hold);
  CHECK(found.costly_kernels == std::vector<std::string>{"other"});
}

TEST_CASE_METHOD(PatchedFleet, "controls that are of no use are named, even where none is left") {
  add(3, {.kernels = {{0, "2"}}});
  add(3, {.stops_on = 1});
  const auto found = judge();
  CHECK(found.outcome.controls == 0);
  CHECK(found.hosts.back().omission == model::Omission::load_stopped);
}
