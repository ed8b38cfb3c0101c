// What real servers do, and a steady simulation does not.
#include "render/words/confounders.hpp"
#include "render/words/next_step.hpp"
#include "render/words/patch.hpp"
#include "support/catch.hpp"
#include "support/patched_host.hpp"

namespace {

// By a factor that depends on the days since the patch.
auto costs_times(const std::function<double(double days)>& factor) {
  return [factor](model::Interval& interval, bool /*is_after*/) {
    for (const auto series : {model::Series::system, model::Series::cpu})
      interval.set(series, *interval[series] * factor((interval.start - on(0)).count() / day));
  };
}

}  // namespace

TEST_CASE_METHOD(PatchedHost, "a change no larger than the host's own moves between weeks has no verdict") {
  from = -49 * day;
  cost = 1.15;
  CHECK(compare().verdict == model::Verdict::regression);
  CHECK(compare().signal(model::Series::cpu).wander < 0.01);

  alter = costs_times([](double days) { return days < -7 && std::lround(std::floor(days / 7)) % 2 == 0 ? 1.2 : 1; });
  const auto found = compare();
  CHECK(found.verdict == model::Verdict::inconclusive);
  CHECK(found.signal(model::Series::cpu).wander == Approx(0.2).margin(0.02));
  REQUIRE(confounders() == std::vector<std::string>{"wander"});
  CHECK_THAT(base::join(render::finding_sentences(found), " "), Contains("moves by 20% between weeks"));
  cost = 2;
  CHECK(compare().verdict == model::Verdict::regression);
}

TEST_CASE_METHOD(PatchedHost, "a step on another day is not the patch, and its day is named") {
  const auto [stepped_on, named] = GENERATE(table<double, std::string>({{4, "2026-01-13"}, {-2, "2026-01-07"}}));
  alter = costs_times([first = stepped_on](double days) { return days >= first ? 1.3 : 1; });
  const auto found = compare();
  CHECK(found.verdict == model::Verdict::inconclusive);
  const auto step_elsewhere = std::ranges::find_if(found.confounders, &model::Confounder::is<model::cause::OtherStep>);
  REQUIRE(step_elsewhere != found.confounders.end());
  CHECK_THAT(render::confounder_sentence(*step_elsewhere, found), Contains(named));
}

TEST_CASE_METHOD(PatchedHost, "a drift is not the patch") {
  alter = costs_times([](double days) { return std::exp(0.02 * days); });
  CHECK(change(model::Series::cpu).value > 0.2);
  CHECK(compare().verdict == model::Verdict::inconclusive);
  CHECK(compare().has<model::cause::Drift>());
}

TEST_CASE_METHOD(PatchedHost, "load that stops or starts, or never was, gives no figure") {
  const auto [name, idle_before, idle_after] = GENERATE(table<std::string, bool, bool>(
      {{"load_stopped", false, true}, {"load_started", true, false}, {"nearly_idle", true, true}}));
  cost = 1.9;
  alter = [is_idle = std::array{idle_before, idle_after}](model::Interval& interval, bool is_after) {
    if (!is_idle.at(is_after ? 1 : 0)) return;
    for (const auto series : {model::Series::system, model::Series::cpu}) interval.set(series, *interval[series] / 200);
    interval.set(model::Series::tps, 0.3);
  };
  CHECK(confounders() == std::vector{name});
  CHECK(compare().verdict == model::Verdict::inconclusive);
  CHECK_FALSE(compare().signal(model::Series::cpu).change);
}

TEST_CASE_METHOD(PatchedHost, "user time stands in for a count of work") {
  const double in_kernel = GENERATE(1.0, 1.2);
  traffic = GENERATE(0.7, 1.0, 1.4);
  alter = [&](model::Interval& interval, bool is_after) {
    const double system = *interval[model::Series::system];
    interval.set(model::Series::system, system * (is_after ? in_kernel : 1));
    interval.set(model::Series::cpu, 2 * system + *interval[model::Series::system]);
    interval.set(model::Series::tps, std::nullopt);
  };
  CHECK(base::join(confounders(), " ") == (traffic == 1 ? "user_time_as_load" : "user_time_as_load user_time_stepped"));
  CHECK(change(model::Series::system).value == Approx(in_kernel - 1).margin(0.01));
  const auto if_harmless = traffic == 1 ? model::Verdict::unchanged : model::Verdict::inconclusive;
  CHECK(compare().verdict == (in_kernel > 1 ? model::Verdict::regression : if_harmless));

  traffic = 1;
  cost = 2;  // of user time too, which hides it
  CHECK(compare().verdict != model::Verdict::unchanged);
}

TEST_CASE_METHOD(PatchedHost, "a probe that differs as two runs on one kernel do has not moved") {
  step = 60;
  from = -day;
  const auto [lasting, factor, has_moved] = GENERATE(
      table<double, double, bool>({{600, 1.55, false}, {600, 2.5, true}, {2 * day, 1.1, false}, {2 * day, 1.3, true}}));
  until = lasting;
  alter = [by = factor](model::Interval& interval, bool is_after) {
    interval.set(model::probe::page_fault, 6e-7 * (is_after ? by : 1));
  };
  CHECK(compare().signal(model::probe::page_fault).has_moved() == has_moved);
}

TEST_CASE_METHOD(PatchedHost, "a host whose cost swings several times over has no verdict, however far it moved") {
  cost = 6;
  alter = costs_times([](double days) { return std::lround(std::floor(days)) % 2 == 0 ? 0.4 : 0.04; });
  CHECK(compare().verdict == model::Verdict::inconclusive);
  CHECK(compare().has<model::cause::Erratic>());
}
