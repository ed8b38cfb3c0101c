#include "support/catch.hpp"
#include "support/patched_fleet.hpp"

// What a patch costs, and how soon that is known.

namespace {

model::Change cpu_change_in(const model::gate::Rollout& rollout) {
  return rollout.outcome.signals.at(model::Series::cpu).change.value();
}

// As a script would, it asks again and again, and acts on the first answer that is not a wait.
std::pair<model::gate::Decision, double> first_decision(PatchedFleet fleet) {
  for (const double hours : {1, 2, 3, 4, 6, 8, 12, 24}) {
    fleet.until_day = hours / 24;
    if (const auto found = fleet.judge().outcome.decision(); found != model::gate::Decision::wait)
      return {found, hours};
  }
  return {model::gate::Decision::wait, HUGE_VAL};
}

}  // namespace

TEST_CASE_METHOD(PatchedFleet, "a release on every host neither stops a harmless patch nor hides a costly one") {
  const auto [cost, factor, expected] =
      GENERATE(table<double, double, std::string>({{1, 1.15, "go"}, {1.12, 0.89, "hold costly"}, {0.9, 1, "go"}}));
  release = factor;
  add(6, patched(cost));
  add(8, {});
  const auto found = judge();
  CHECK(answer() == expected);
  CHECK(cpu_change_in(found).low < cost - 1);
  CHECK(cost - 1 < cpu_change_in(found).high);
  CHECK(cpu_change_in(found).value == Approx(cost - 1).margin(0.025));
  CHECK(found.outcome.signals.at(model::Series::cpu).shared == Approx(factor - 1).margin(0.05));
  CHECK(found.outcome.patched == 6);
  CHECK(found.outcome.controls == 8);
}

TEST_CASE_METHOD(PatchedFleet, "asked again and again, the gate answers rightly within hours") {
  seed = GENERATE(1, 2);
  const auto [cost, expected, soonest, latest] =
      GENERATE(table<double, model::gate::Decision, double, double>({{1.25, model::gate::Decision::hold, 1, 4},
                                                                     {1.1, model::gate::Decision::hold, 1, 12},
                                                                     {1, model::gate::Decision::go, 6, 12}}));
  CAPTURE(seed, cost);
  from_day = -4;
  add(6, patched(cost));
  add(8, {});
  const auto [decision, hours] = first_decision(*this);
  CHECK(decision == expected);
  CHECK(hours >= soonest);
  CHECK(hours <= latest);
}

TEST_CASE_METHOD(PatchedFleet, "cold caches never cause a hold") {
  std::tie(cold_cost, cold_hours) = GENERATE(table<double, double>({{0.3, 2}, {1, 0.5}, {0.25, 4}}));
  CAPTURE(cold_cost, cold_hours);
  from_day = -4;
  add(6, patched());
  add(8, {});
  CHECK(first_decision(*this).first == model::gate::Decision::go);
}

TEST_CASE_METHOD(PatchedFleet, "a wait that time will settle says when to ask again") {
  until_day = 2.0 / 24;
  add(4, patched());
  add(4, {});
  const auto found = judge();
  CHECK(found.outcome.has(model::gate::Reason::too_soon));
  CHECK(found.go_from == on(6 * hour));
  CHECK(found.ask_again_at == on(3 * hour));
}

TEST_CASE_METHOD(PatchedFleet, "traffic does not pass for a cost, and does not hide one") {
  const auto [cost, traffic, expected] = GENERATE(table<double, double, std::string>(
      {{1.3, 0.5, "wait"}, {1, 2.5, "wait"}, {1.25, 0.8, "hold"}, {1, 0.8, "go"}, {1, 1.2, "go"}}));
  CAPTURE(cost, traffic);
  swing = 0.2;
  add(6, {.kernels = {{0, "2"}}, .cost = cost, .traffic = traffic});
  add(6, {});
  const auto found = judge();
  CHECK(base::name_of(found.outcome.decision()) == expected);
  CHECK(found.outcome.has(model::gate::Reason::loads_differ) == (expected == "wait"));
  if (expected != "wait") CHECK(cpu_change_in(found).value == Approx(cost - 1).margin(0.04));
}

TEST_CASE_METHOD(PatchedFleet, "controls whose own load changed do not make the gate forget the load") {
  swing = 0.2;
  add(6, patched());
  add(6, {.traffic = 0.4});
  CHECK(answer() == "wait loads_differ");
}

TEST_CASE_METHOD(PatchedFleet, "with no count of work, the controls of the same hours stand in") {
  has_load = false;
  const auto [of_system, of_user] = GENERATE(table<double, double>({{1, 1}, {1.3, 1.3}, {1, 1.3}}));
  add(6,
      {.kernels = {{0, "2"}}, .alter = [a = of_system, b = of_user](double days, double, double& system, double& user) {
         system *= days >= 0 ? a : 1;
         user *= days >= 0 ? b : 1;
       }});
  add(6, {});
  CHECK(answer() == (of_user > 1 ? "hold costly" : "go"));
  CHECK(cpu_change_in(judge()).value == Approx((of_system + 2 * of_user) / 3 - 1).margin(0.04));
}

TEST_CASE_METHOD(PatchedFleet, "with no count of work, less CPU time may be less traffic, and clears nothing") {
  has_load = false;
  add(6, {.kernels = {{0, "2"}}, .cost = 1.3, .traffic = 0.4});
  add(6, {});
  CHECK(answer() == "wait hosts_drained");
}

TEST_CASE_METHOD(PatchedFleet,
                 "system time that only moved from user time, or that adds next to nothing, holds nothing") {
  const bool has_moved = GENERATE(true, false);
  add(6, {.kernels = {{0, "2"}}, .alter = [&](double days, double, double& system, double& user) {
            if (!has_moved) system /= 30;
            if (days >= 0 && has_moved) user -= system / 2;
            if (days >= 0) system *= 1.5;
          }});
  add(6, {.alter = [&](double, double, double& system, double&) { system /= has_moved ? 1 : 30; }});
  const auto outcome = judge().outcome;
  CHECK(outcome.reasons.empty());
  CHECK(outcome.signals.at(model::Series::system).change.value().value == Approx(0.5).margin(0.05));
  CHECK(outcome.signals.at(model::Series::system).verdict != model::Verdict::regression);
}

TEST_CASE_METHOD(PatchedFleet, "a cost that comes late, or only at the peak, is not lost in the other hours") {
  const bool is_late = GENERATE(true, false);
  until_day = 7;
  has_load = GENERATE(true, false);
  add(6, {.kernels = {{0, "2"}}, .alter = [&](double days, double load, double&, double& user) {
            if (is_late ? days > 6.7 : days >= 0 && load > 1.45) user *= 2;
          }});
  const int spared = GENERATE(0, 14);
  add(spared, patched());
  add(6, {});
  const auto outcome = judge().outcome;
  CHECK(outcome.decision() == model::gate::Decision::hold);
  CHECK(outcome.hours == (is_late ? model::gate::Hours::latest : model::gate::Hours::total));
  CHECK(outcome.has(model::gate::Reason::some_hosts_hurt) == (spared > 0));
}

TEST_CASE_METHOD(PatchedFleet, "each wave is held against the hosts that had no patch over its own hours") {
  until_day = 4;
  release = 1.2;
  release_day = 1.5;
  const double cost = GENERATE(1.0, 1.1);
  add(4, patched(cost));
  add(4, {.kernels = {{2, "2"}}, .cost = cost});
  const int controls = GENERATE(0, 5);
  add(controls, {});
  const auto found = judge();
  CHECK(found.outcome.signals.at(model::Series::cpu).compared == (controls > 0 ? 8 : 4));
  CHECK(cpu_change_in(found).value == Approx(cost - 1).margin(0.03));
  CHECK(answer() == (cost > 1 ? "hold costly" : controls > 0 ? "go" : "wait no_controls"));
  // The chart has no gap where the patch has no cost, whatever the release did between the waves.
  for (const auto& [date, change] : found.trend.changes) {
    const double hours_since_a_wave = std::fmod(date.time_since_epoch().count() / hour, 48);
    if (hours_since_a_wave > 6) CHECK(change == Approx(cost - 1).margin(0.08));
  }
  CHECK(found.trend.changes.begin()->first >= on(0));
}

TEST_CASE_METHOD(PatchedFleet, "a wave that has only just been patched is not cleared by the one before it") {
  add(6, patched());
  add(2, {.kernels = {{1.9, "2"}}});
  add(6, {});
  CHECK(answer() == "wait too_soon");
}

TEST_CASE_METHOD(PatchedFleet, "too few hosts give no figure, and more time will not help") {
  const auto [count, controls, expected] = GENERATE(table<int, int, std::string>({{6, 0, "wait no_controls"},
                                                                                  {4, 2, "wait no_controls"},
                                                                                  {2, 4, "wait too_few_hosts"},
                                                                                  {0, 4, "wait kernel_not_seen"}}));
  add(count, patched(1.05));
  add(controls, {});
  const auto found = judge();
  CHECK(answer() == expected);
  CHECK_FALSE(found.outcome.leading_change());
  CHECK_FALSE(found.ask_again_at);
}

TEST_CASE_METHOD(PatchedFleet, "new hosts are compared with their peers") {
  const double cost = GENERATE(1.0, 1.25);
  add(16, {.kernels = {{0, "2"}}, .cost = cost, .role = "web", .born = 0});
  add(16, {.role = "web", .gone = 0});
  add(20, {.role = "web"});
  add(5, {.role = "db", .alter = [](double, double, double&, double& user) { user *= 3; }});
  const auto found = judge();
  CHECK(answer() == (cost > 1 ? "hold costly" : "go"));
  CHECK(cpu_change_in(found).value == Approx(cost - 1).margin(0.04));
  CHECK(found.hosts.front().is_replacement);
  CHECK(found.untried_kinds == std::vector<model::gate::HostLabels>{{{"role", "db"}}});
}

TEST_CASE_METHOD(PatchedFleet, "hosts of another kind are no peers") {
  add(6, {.kernels = {{0, "2"}}, .role = "db", .born = 0});
  add(6, {.role = "web"});
  CHECK(answer() == "wait no_controls");
}

TEST_CASE_METHOD(PatchedFleet, "hosts that run flat out are judged by the work that they get done") {
  swing = 0;
  const auto flat_out = [](double, double, double&, double& user) { user = 100; };
  add(6, {.kernels = {{0, "2"}}, .traffic = 0.9, .alter = flat_out});
  add(6, {.alter = flat_out});
  CHECK(answer() == "hold costly");
  has_load = false;
  CHECK(judge().outcome.decision() == model::gate::Decision::wait);
}
