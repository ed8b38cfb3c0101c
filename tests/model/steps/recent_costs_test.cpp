#include "model/steps/recent_costs.hpp"

#include "support/catch.hpp"
#include "support/patched_host.hpp"

namespace {

// Three weeks on kernel 1, and then each of the `boots` from its time on.
model::History history_with(PatchedHost host, const std::map<double, std::string>& boots = {{0, "2"}}) {
  host.from = -21 * day;
  model::History history;
  for (const auto& interval : host.intervals()) {
    std::string kernel = "1";
    for (const auto& [time, name] : boots) kernel = interval.start >= on(time) ? name : kernel;
    model::extend(history, {{interval.start, {{{"kernel", kernel}}}, {}, {interval}}});
  }
  return history;
}

model::RecentCost recent_cost_in(const model::History& history, model::Series series = model::Series::cpu) {
  const auto costs = model::recent_costs_of(history, usual_windows);
  const auto found = std::ranges::find(costs, series, &model::RecentCost::series);
  REQUIRE(found != costs.end());
  return *found;
}

std::optional<model::RecentCost::Step> step_of_day_0(const model::History& history) {
  const auto steps = recent_cost_in(history).steps;
  const auto found = std::ranges::find(steps, on(0), &model::RecentCost::Step::day);
  return found == steps.end() ? std::nullopt : std::optional{*found};
}

}  // namespace

TEST_CASE("a host publishes its step whether or not it was patched, and marks only that of its own patch") {
  const PatchedHost host{.cost = 1.2, .until = GENERATE(4 * hour, 1.5 * day, 9.5 * day)};
  const bool is_patched = GENERATE(true, false);
  const auto history = is_patched ? history_with(host) : history_with(host, {});
  const auto step = step_of_day_0(history).value();
  CHECK(step.is_patch == is_patched);
  CHECK(step.is_steady);
  CHECK(step.change == Approx(0.2).margin(0.04));
  CHECK(!step.plain_change);

  const auto cost = recent_cost_in(history);
  CHECK(std::ranges::count(cost.steps, true, &model::RecentCost::Step::is_patch) == (is_patched ? 1 : 0));
  if (host.until > 2 * day) CHECK(cost.now == Approx(1.2).margin(0.04));
}

TEST_CASE("the first hour after a patch is in no step") {
  PatchedHost host{.until = 3.5 * hour, .alter = [](model::Interval& interval, bool is_after) {
                     if (is_after && interval.start < on(hour)) interval.set(model::Series::cpu, 90);
                   }};
  CHECK(!step_of_day_0(history_with(host)));
  host.until = 4 * hour;
  CHECK(step_of_day_0(history_with(host)).value().change == Approx(0).margin(0.04));
}

TEST_CASE("a step rests only on loads that the days before it had") {
  const double until = GENERATE(20 * hour, 9.5 * day);
  CHECK(!step_of_day_0(history_with({.traffic = 2.5, .until = until, .swing = 0.3})));
  CHECK(!step_of_day_0(history_with({.cost = 1.3, .traffic = 0.3, .until = until, .swing = 0.3})));
  const double cost = GENERATE(1.0, 1.25);
  const auto step = step_of_day_0(history_with({.cost = cost, .traffic = 1.6, .until = until, .swing = 0.3}));
  CHECK(step.value().change == Approx(cost - 1).margin(0.04));
}

TEST_CASE("without a count of work, the plain change tells time that moved from time that was added") {
  const auto without_work = [](model::Interval& interval, bool is_after) {
    interval.set(model::Series::tps, std::nullopt);
    if (is_after) interval.set(model::Series::system, 1.3 * interval[model::Series::system].value());
  };
  const auto step = step_of_day_0(history_with({.until = 5 * day, .alter = without_work})).value();
  CHECK(step.change > 0.1);
  CHECK(step.plain_change.value() == Approx(0).margin(0.03));
}

TEST_CASE("going back to the old kernel is no patch, and ends the step of the one before") {
  const auto costly_for_five_days = [](model::Interval& interval, bool is_after) {
    if (is_after && interval.start < on(5 * day))
      interval.set(model::Series::cpu, 1.3 * interval[model::Series::cpu].value());
  };
  const auto history = history_with({.until = 14 * day, .alter = costly_for_five_days}, {{0, "2"}, {5 * day, "1"}});
  const auto step = step_of_day_0(history).value();
  CHECK(step.is_patch);
  CHECK(step.change == Approx(0.3).margin(0.04));
}

TEST_CASE("a signal that steps by itself all the time is not steady") {
  const auto restless = [](model::Interval& interval, bool /*is_after*/) {
    const bool is_dear = (model::day_of(interval.start + base::Seconds{40 * day}, usual_windows) / 4) % 2 == 0;
    interval.set(model::Series::system, interval[model::Series::system].value() * (is_dear ? 1.8 : 1));
  };
  const auto history = history_with({.until = 5 * day, .alter = restless}, {});
  CHECK(!recent_cost_in(history, model::Series::system).steps.back().is_steady);
  CHECK(recent_cost_in(history).steps.back().is_steady);
}
