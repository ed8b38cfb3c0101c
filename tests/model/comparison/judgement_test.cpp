// What counts as a cost, and what may clear a patch.
#include "render/words/next_step.hpp"
#include "render/words/verdict.hpp"
#include "support/catch.hpp"
#include "support/patched_host.hpp"

namespace {

// A host whose system time and user time each change by a factor of their own.
struct SplitHost : PatchedHost {
  SplitHost() {
    alter = [this](model::Interval& interval, bool is_after) {
      const double all = *interval[model::Series::cpu];
      const double in_kernel = all * system_share * (is_after ? system : 1);
      interval.set(model::Series::system, in_kernel);
      interval.set(model::Series::cpu, in_kernel + all * (1 - system_share) * (is_after ? user : 1));
      for (const auto series : unknown) interval.set(series, std::nullopt);
    };
  }

  double system_share = 0.25;
  double system = 1;
  double user = 1;
  std::vector<model::Series> unknown;
};

}  // namespace

TEST_CASE_METHOD(SplitHost, "a move in system time counts by what it does to all CPU time") {
  using enum model::Verdict;
  const auto [share, in_kernel, in_programs, verdict, reason] =
      GENERATE(table<double, double, double, model::Verdict, std::string>({
          {0.25, 1.12, 1, regression, ""},
          {0.25, 0.88, 1, improvement, ""},
          {0.05, 1.5, 1, regression, ""},
          {0.03, 1.5, 1, unchanged, "system_change_small"},
          {0.03, 0.5, 1, unchanged, "system_change_small"},
          {0.03, 1.5, 1.2, regression, "system_change_small"},
          {0.25, 1.3, 0.9, unchanged, "system_change_not_in_total"},
          {0.25, 0.7, 1.1, unchanged, "system_change_not_in_total"},
          {0.25, 0.7, 1.3, regression, "system_change_not_in_total"},
          {0.25, 0.88, 1.05, unchanged, "system_change_not_in_total"},
      }));
  std::tie(system_share, system, user) = std::tuple{share, in_kernel, in_programs};
  CAPTURE(system_share, system, user);
  const auto found = compare();
  CHECK(found.verdict == verdict);
  CHECK(base::join(confounders(), " ") == reason);
  CHECK(found.signal(model::Series::system).change->value == Approx(system - 1).margin(0.015));
  CHECK(found.signal(model::Series::system).verdict == (reason.empty() ? verdict : inconclusive));
}

TEST_CASE_METHOD(SplitHost, "a nightly job in the kernel does not make a real rise look like time that moved") {
  system_share = 0.1;
  system = 1.4;
  alter = [split = alter](model::Interval& interval, bool is_after) {
    split(interval, is_after);
    if (std::fmod((interval.start - on(-7 * day)).count(), day) >= 3 * hour) return;
    for (const auto series : {model::Series::system, model::Series::cpu}) interval.set(series, *interval[series] + 50);
  };
  CHECK(compare().verdict == model::Verdict::regression);
}

TEST_CASE_METHOD(SplitHost, "the sharper signal shows a cost under a noisy total, but no gain") {
  system = GENERATE(0.8, 1.2);
  alter = [split = alter](model::Interval& interval, bool is_after) {
    split(interval, is_after);
    const bool is_odd_day = std::lround(std::floor((interval.start - on(0)).count() / day)) % 2 != 0;
    interval.set(model::Series::cpu, *interval[model::Series::cpu] * (is_odd_day ? 1.4 : 0.7));
  };
  CHECK(compare().verdict == (system > 1 ? model::Verdict::regression : model::Verdict::inconclusive));
}

TEST_CASE_METHOD(SplitHost, "system time with no total can show a cost, and never clears a patch") {
  unknown = {model::Series::cpu};
  system = GENERATE(0.8, 1.0, 1.2);
  const auto found = report();
  CHECK(found.comparison.verdict == (system > 1 ? model::Verdict::regression : model::Verdict::inconclusive));
  CHECK_THAT(render::answer_sentences(found), Catch::Matchers::StartsWith("The change in all CPU time is not known."));
  CHECK_THAT(render::next_step_after(found), Contains(system > 1 ? "20% more system time" : "all CPU time"));
}

TEST_CASE_METHOD(SplitHost, "with only user time for a load, a step in it clears no patch") {
  unknown = {model::Series::tps};
  const auto [in_kernel, in_programs, days] = GENERATE(table<double, double, double>(
      {{1, 1.3, 15}, {1.3, 1.3, 15}, {1.08, 1.08, 15}, {0.85, 0.85, 15}, {1.15, 1.15, 0.9}, {1.15, 1.15, 1.3}}));
  std::tie(system, user, until) = std::tuple{in_kernel, in_programs, days * day};
  CAPTURE(system, user, days);
  const auto found = report();
  CHECK(found.comparison.verdict == model::Verdict::inconclusive);
  CHECK(found.comparison.signal(model::Series::cpu).verdict == model::Verdict::inconclusive);
  CHECK(found.comparison.signal(model::Series::system).verdict == model::Verdict::inconclusive);
  CHECK(change(model::Series::cpu).high > system_share * system + (1 - system_share) * user - 1);
  CHECK_THAT(render::answer_sentences(found), Contains(user > 1 ? "it rose by" : "it fell by"));
  CHECK_THAT(render::next_step_after(found), Contains(days > 2 ? "count this host's work" : "wait for more data"));
}

TEST_CASE_METHOD(SplitHost, "the hour of the day is no step in user time") {
  unknown = {model::Series::tps};
  until = GENERATE(12 * hour, 20 * hour, 3 * day);
  CHECK_THAT(base::join(confounders(), " "), Contains("user_time_as_load") && !Contains("user_time_stepped"));
}

TEST_CASE_METHOD(SplitHost, "with only user time for a load, no fall is an improvement") {
  unknown = {model::Series::tps};
  system = GENERATE(0.5, 0.85);
  const auto found = report();
  CHECK(found.comparison.verdict == (system < 0.8 ? model::Verdict::inconclusive : model::Verdict::unchanged));
  CHECK(found.comparison.signal(model::Series::system).verdict == model::Verdict::inconclusive);
  CHECK(base::contains(render::answer_sentences(found), "slower programs would look the same") == (system < 0.8));
}
