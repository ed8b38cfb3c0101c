#include "model/comparison/evidence.hpp"
#include "support/catch.hpp"
#include "support/patched_host.hpp"

namespace {

using model::Series;
using model::Verdict;
using Texts = std::vector<std::string>;

// As a benchmark keeps it: every CPU busy, and as many transactions as that gives.
void saturate(model::Interval& interval) {
  const double scale = 99 / *interval[Series::cpu];
  for (const auto series : {Series::system, Series::cpu, Series::tps}) interval.set(series, *interval[series] * scale);
}

}  // namespace

TEST_CASE_METHOD(PatchedHost, "the change at equal load is the patch's, whatever the traffic does") {
  seed = GENERATE(range(0, 12));
  Random random{seed};
  cost = std::array{0.85, 1.0, 1.15}.at(static_cast<std::size_t>(seed % 3));
  traffic = random.between(0.7, 1.4);
  CAPTURE(seed, traffic);
  const auto found = compare();
  const auto& system = found.signal(Series::system);
  CHECK(system.change->value == Approx(cost - 1).margin(0.012));
  CHECK(system.change->low < cost - 1);
  CHECK(cost - 1 < system.change->high);
  CHECK(found.signal(Series::tps).raw_change() == Approx(traffic - 1).margin(0.001));
  CHECK(found.verdict == std::array{Verdict::improvement, Verdict::unchanged, Verdict::regression}.at(
                             static_cast<std::size_t>(seed % 3)));
  CHECK(found.confounders.empty());
  CHECK(!found.is_provisional);
  CHECK(found.is_saturated == false);
}

TEST_CASE_METHOD(PatchedHost, "with one row a night, rows that come a second early change no interval") {
  step = day;
  const auto punctual = change(Series::system);
  alter = [](model::Interval& interval, bool /*is_after*/) {
    const auto night = std::lround((interval.start - on(0)).count() / day);
    if (night % 2 == 0 && night != 0) interval.start -= base::Seconds{1};
  };
  CHECK(change(Series::system).low == Approx(punctual.low).margin(1e-6));
  CHECK(change(Series::system).high == Approx(punctual.high).margin(1e-6));
}

TEST_CASE_METHOD(PatchedHost, "a nightly backup that starts after the patch is not its cost") {
  alter = [](model::Interval& interval, bool is_after) {
    if (is_after && std::fmod((interval.start - on(0)).count(), day) < hour) interval.set(Series::system, 60);
  };
  CHECK(compare().signal(Series::system).raw_change() > 0.15);
  CHECK(change(Series::system).value == Approx(0).margin(0.01));
  CHECK(compare().verdict != Verdict::regression);
}

TEST_CASE_METHOD(PatchedHost, "the usual backup just after a harmless patch is no regression") {
  step = 600;
  alter = [](model::Interval& interval, bool /*is_after*/) {
    const double time_of_day = std::fmod((interval.start - on(-7 * day)).count(), day);
    if (time_of_day >= hour && time_of_day < 3 * hour) interval.set(Series::system, *interval[Series::system] + 15);
  };
  until = GENERATE(3, 4, 5, 6, 12) * hour;
  CAPTURE(until);
  CHECK(compare().signal(Series::system).verdict != Verdict::regression);
}

TEST_CASE_METHOD(PatchedHost, "a patch that costs only at the peak is not called unchanged") {
  alter = [](model::Interval& interval, bool is_after) {
    if (!is_after || interval[Series::tps] <= 1520) return;
    for (const auto series : {Series::system, Series::cpu}) interval.set(series, 2 * *interval[series]);
  };
  CHECK(compare().verdict == Verdict::inconclusive);
  CHECK(confounders() == Texts{"uneven_change"});
  CHECK(change(Series::system).high > 0.12);
}

TEST_CASE_METHOD(PatchedHost, "days that differ widen the interval, however many hours each has") {
  const auto calm = change(Series::system);
  alter = [](model::Interval& interval, bool /*is_after*/) {
    const bool is_odd_day = std::lround(std::floor((interval.start - on(0)).count() / day)) % 2 != 0;
    interval.set(Series::system, *interval[Series::system] * (is_odd_day ? 1.15 : 0.87));
  };
  CHECK(change(Series::system).high - change(Series::system).low > 2.5 * (calm.high - calm.low));
  CHECK(compare().signal(Series::system).verdict == Verdict::inconclusive);
}

TEST_CASE_METHOD(PatchedHost, "headroom is the TPS that the same CPU time gives") {
  cost = 1.2;
  // At the busy hours' 1.42 times the mean load, 1 + 9 * load^0.8 is reached again at 22% less.
  CHECK(change(Series::tps).value == Approx(-0.22).margin(0.02));
  CHECK(compare().busy_hours->tps == Approx(1420).epsilon(0.02));
  CHECK_FALSE(compare().tps_decides);
}

TEST_CASE_METHOD(PatchedHost, "TPS that fell with demand is no regression, and on a saturated host it is") {
  SECTION("demand") {
    traffic = 0.7;
    CHECK(compare().signal(Series::tps).verdict == Verdict::unchanged);
  }
  SECTION("saturated on both sides, so that the loads do not overlap") {
    swing = 0;
    cost = 1.5;
    alter = [](model::Interval& interval, bool /*is_after*/) { saturate(interval); };
    CHECK(change(Series::tps).value == Approx(-1.0 / 3).margin(0.01));
    CHECK(change(Series::cpu).value == Approx(0.5).margin(0.02));  // although it is 99% on both sides
    CHECK(compare().verdict == Verdict::regression);
  }
  SECTION("saturated on both sides, and as fast") {
    alter = [](model::Interval& interval, bool /*is_after*/) { saturate(interval); };
    CHECK(compare().verdict == Verdict::unchanged);
  }
  SECTION("saturated only after") {
    swing = 0;
    cost = GENERATE(1, 5);
    alter = [](model::Interval& interval, bool is_after) {
      if (is_after) saturate(interval);
    };
    // At the old cost, TPS rose to fill the host: that is demand, and says nothing.
    CHECK(compare().verdict == (cost == 5 ? Verdict::regression : Verdict::inconclusive));
  }
  SECTION("saturated only by a job at the quietest hours") {
    traffic = 0.7;
    alter = [&](model::Interval& interval, bool is_after) {
      if (interval[Series::tps] < 430 * (is_after ? traffic : 1)) interval.set(Series::cpu, 100);
    };
    CHECK(compare().is_saturated == false);
    CHECK(compare().verdict != Verdict::regression);
  }
}

TEST_CASE_METHOD(PatchedHost, "steady loads are compared only if they are close") {
  swing = 0;
  cost = 1.2;
  traffic = GENERATE(1, 1.03);
  CHECK(change(Series::system).value == Approx(0.2).margin(0.01));
  traffic = 1.3;
  CHECK_FALSE(compare().signal(Series::system).change);
  CHECK(confounders() == Texts{"loads_do_not_overlap"});
  CHECK(compare().verdict == Verdict::inconclusive);
}

TEST_CASE_METHOD(PatchedHost, "with no load signal, only a change that traffic cannot explain has a verdict") {
  const auto idle_tps = GENERATE(std::optional<double>{}, 0.0, 0.2, 50.0);  // the last is steady health checks
  alter = [&](model::Interval& interval, bool /*is_after*/) {
    interval.set(Series::tps, idle_tps);
    interval.set(Series::cpu, std::nullopt);
  };
  traffic = 1.4;
  CHECK(compare().verdict == Verdict::inconclusive);
  CHECK(confounders() == Texts{"no_load_signal"});
  cost = 2;
  CHECK(compare().verdict == Verdict::regression);
}

TEST_CASE_METHOD(PatchedHost, "a confounder is named, and a change that it could explain has no verdict") {
  const auto [name, series, before, after] = GENERATE(table<std::string, Series, double, double>({
      {"steal", Series::steal, 0.1, 9},
      {"cpu_count", Series::cpus, 16, 12},
      {"cpu_frequency", Series::cycle_seconds, 1 / 3.6e9, 1 / 3e9},
      {"query_mix", Series::rows_read, 20, 30},
      {"query_mix", Series::rows_written, 0, 3},
      {"database_version", Series::postgres_version, 150004, 160001},
  }));
  CAPTURE(name);
  alter = [name = name, series = series, values = std::array{before, after}](model::Interval& interval, bool is_after) {
    interval.set(series, values.at(is_after ? 1 : 0) * (name == "query_mix" ? *interval[Series::tps] : 1));
  };
  cost = 1.15;
  CHECK(confounders() == Texts{name});
  CHECK(change(Series::system).value == Approx(0.15).margin(0.01));
  CHECK(compare().verdict == Verdict::inconclusive);
}

TEST_CASE_METHOD(PatchedHost, "a minor release is named and decides nothing, and a constant job is no new mix") {
  cost = 1.15;
  traffic = 0.7;
  alter = [](model::Interval& interval, bool is_after) {
    interval.set(Series::postgres_version, is_after ? 150005 : 150004);
    interval.set(Series::rows_read, 1e6 + *interval[Series::tps]);
  };
  CHECK(confounders() == Texts{"database_version"});
  CHECK(compare().verdict == Verdict::regression);
}

TEST_CASE_METHOD(PatchedHost, "the probes answer in minutes, the workload in hours, and it firms up") {
  step = 60;
  from = -4 * day;
  cost = 1.4;
  alter = [](model::Interval& interval, bool is_after) {
    interval.set(model::probe::syscall, is_after ? 3e-7 : 1e-7);
    interval.set(Series::cycle_seconds, 3e-10);
  };
  until = 180;
  CHECK(change(model::probe::syscall).value == Approx(2));
  CHECK(compare().signal(model::probe::syscall).verdict == Verdict::regression);
  CHECK(compare().verdict == Verdict::inconclusive);
  CHECK(confounders() == Texts{"too_little_data", "settling"});

  until = 4 * hour;
  const auto early = compare();
  CHECK(early.verdict == Verdict::regression);
  CHECK(early.is_provisional);
  until = 3 * day;
  CHECK(change(Series::system).low > early.signal(Series::system).change->low + 0.1);
  CHECK(confounders().empty());
  CHECK(compare().is_provisional);
}

TEST_CASE_METHOD(PatchedHost, "cold caches are no provisional regression") {
  alter = [](model::Interval& interval, bool is_after) {
    const double cold = is_after ? 0.25 * std::exp(-(interval.start - on(0)).count() / (4 * hour)) : 0;
    for (const auto series : {Series::system, Series::cpu}) interval.set(series, *interval[series] * (1 + cold));
  };
  until = GENERATE(3, 6, 12, 24) * hour;
  CHECK(compare().verdict != Verdict::regression);
}

TEST_CASE_METHOD(PatchedHost, "a probe that only follows the clock has not changed") {
  alter = [](model::Interval& interval, bool is_after) {
    interval.set(Series::cycle_seconds, is_after ? 4e-10 : 3e-10);
    interval.set(model::probe::syscall, 1000 * *interval[Series::cycle_seconds]);
    interval.set(model::probe::verw, is_after ? 2e-11 : 1e-11);
    interval.set(model::probe::tlb_refill, is_after ? 1e-7 : 0);
  };
  const auto found = compare();
  CHECK(found.signal(model::probe::syscall).raw_change() == Approx(1.0 / 3));
  CHECK(found.signal(model::probe::syscall).verdict == Verdict::unchanged);
  CHECK(found.signal(model::probe::verw).verdict == Verdict::inconclusive);  // a fraction of a cycle
  CHECK(!found.signal(model::probe::tlb_refill).change);
  CHECK(!found.signal(model::probe::tlb_refill).raw_change());
}

TEST_CASE_METHOD(PatchedHost, "too little data is named, and never gives unchanged") {
  from = GENERATE(0.0, -hour, -day);
  CHECK(confounders() == Texts{"too_little_data"});
  CHECK(compare().verdict == Verdict::inconclusive);
  CHECK(compare().signal(Series::system).before.has_value() == (from < 0));
}

TEST_CASE("a second patch shortens a window, or counts as one with the first") {
  const auto around = [](double patched_at, const std::vector<base::Date>& patches) {
    return model::windows_around(on(patched_at), patches, usual_windows);
  };
  CHECK(around(0, {on(0), on(5 * day)}).since.to == on(5 * day));
  CHECK(around(0, {on(-4 * day), on(0)}).before.from == on(-3 * day));
  CHECK(around(0, {on(-hour), on(0)}).before.to == on(-hour));
  for (const double other : {5 * day, -4 * day, -hour}) {
    PatchedHost host{.patches = {std::min(on(other), on(0)), std::max(on(other), on(0))}};
    CHECK(host.confounders() == Texts{"second_patch"});
    CHECK_FALSE(host.compare().is_provisional);
  }

  const auto one_night = around(0, {on(hour), on(2 * hour), on(9 * hour)});
  CHECK(one_night.earlier_patch == on(hour));
  CHECK(one_night.since.from == on(2 * hour));
  CHECK(one_night.later_patch == on(9 * hour));

  const auto by_day = around(0, {on(-30 * day), on(9 * hour), on(30 * day)});
  CHECK(!by_day.earlier_patch);
  CHECK(!by_day.later_patch);
  CHECK(by_day.since.from == on(9 * hour));
}

TEST_CASE("a level that is undone within minutes does not take the last patch's place") {
  const model::PatchLevel old_level{{{"kernel", "1"}}};
  const model::PatchLevel new_level{{{"kernel", "2"}}};
  const auto last_patch = [&](double lasting) {
    const model::History history{
        {on(-9 * day), old_level}, {on(0), new_level}, {on(9 * day), old_level}, {on(9 * day + lasting), new_level}};
    return model::Evidence::from(history, std::nullopt, usual_windows)->windows;
  };
  CHECK(last_patch(300).patched_at == on(0));
  CHECK(!last_patch(300).later_patch);
  CHECK(last_patch(hour).patched_at == on(9 * day + hour));
}

TEST_CASE("a verdict needs both an interval and a size") {
  const auto [change, verdict] = GENERATE(table<model::Change, Verdict>({
      {{0.07, 0.01, 0.13}, Verdict::regression},
      {{0.05, 0.01, 0.09}, Verdict::unchanged},
      {{0.05, 0.01, 0.11}, Verdict::inconclusive},
      {{0.30, -0.01, 0.70}, Verdict::inconclusive},
      {{-0.07, -0.13, -0.01}, Verdict::improvement},
      {{-0.02, -0.11, 0.05}, Verdict::inconclusive},
  }));
  CHECK(model::verdict_on(change, model::Better::less, 0.06) == verdict);
  CHECK(model::overall_verdict({verdict, Verdict::unchanged}) == verdict);
  CHECK(model::overall_verdict({verdict, Verdict::regression}) == Verdict::regression);
}

TEST_CASE_METHOD(PatchedHost, "whatever the data, each interval is finite and holds its value") {
  seed = GENERATE(range(0, 40));
  CAPTURE(seed);
  Random random{seed};
  step = std::array{600.0, hour, day}.at(random.below(3));
  from = -random.between(0, 200) * step;
  until = random.between(0, 100) * step;
  const double spread = random.between(0, 20);
  alter = [&](model::Interval& interval, bool /*is_after*/) {
    constexpr auto of_host = base::all_of<Series>();
    std::vector<model::SeriesKey> all{of_host.begin(), of_host.end()};
    all.insert(all.end(), model::probe::listed_first.begin(), model::probe::listed_first.end());
    for (const auto& series : all) {
      const double value = random.one_in(5) ? 0 : 10 * std::exp(random.between(-spread, spread));
      interval.set(series, random.one_in(5) ? std::nullopt : std::optional{value});
    }
  };
  for (const auto& signal : compare().signals) {
    const auto [value, low, high] = signal.change.value_or(model::Change{});
    CHECK(-1 <= low);
    CHECK(low <= value);
    CHECK(value <= high);
    CHECK(std::isfinite(high));
  }
}

TEST_CASE("a mean that nothing could have measured is zero or unknown") {
  const auto kept = [](double value) {
    model::Interval interval{on(0), base::Seconds{60}};
    interval.set(model::Series::iops, value);
    return interval[model::Series::iops];
  };
  CHECK(kept(1e-320) == 0.0);
  CHECK(kept(1e-12) == 1e-12);
  CHECK(kept(1e19) == 1e19);
  CHECK_FALSE(kept(1e300));
}

TEST_CASE("a change is finite or absent, however far apart the two sides are") {
  const auto series = GENERATE(model::Series::cpu, model::Series::iops);
  const double before = GENERATE(1e-320, 1e-19, 1e19, 1e300);
  const PatchedHost host{.from = -day, .until = 3 * day, .alter = [&](model::Interval& interval, bool is_after) {
                           interval.set(series, interval[model::Series::system].value() * (is_after ? 1 : before));
                         }};
  for (const auto& signal : host.compare().signals) {
    CAPTURE(before, signal.name());
    const auto change = signal.change.value_or(model::Change{});
    CHECK(std::isfinite(signal.raw_change().value_or(0) + change.value + change.low + change.high));
  }
}
