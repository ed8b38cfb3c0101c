#include "model/history/journal.hpp"
#include "model/history/side_by_side.hpp"
#include "support/catch.hpp"
#include "support/host.hpp"
#include "support/patched_host.hpp"

namespace {

using model::Series;
using Texts = std::vector<std::string>;

struct LevelledHost : PretendHost {
  LevelledHost() {
    kernel = {"6.1.0-58", {{"pti=on", "nosmt"}}, "#1 SMP Debian 6.1.190-1", std::vector<std::string>{}};
    cpu.model_name = "Xeon";
    cpu.microcode = "0xf0";
    cpu.smt = cpu.pcid = true;
    lines["l1tf"] = "Mitigation: PTE Inversion";
    lines["itlb_multihit"] = "KVM: Mitigation: VMX disabled";
  }

  [[nodiscard]] model::PatchLevel level() const { return model::patch_level_of(kernel, cpu, flaws(lines)); }
};

// Each minute it takes a snapshot, as the exporter does.
struct RecordedHost : LevelledHost {
  model::Tracker tracker{{}};
  std::uint64_t steps = 0;
  model::Journal journal{next_snapshot(0), on(0)};

  model::Snapshot next_snapshot(std::uint64_t more_steps) {
    steps += more_steps;
    return tracker.advance(readings_after(steps), probes, at(10.0 * static_cast<double>(steps)));
  }

  void run_for(int minutes) {
    for (; minutes > 0; --minutes) {
      for (auto& [name, probe] : probes.probes)
        probe.by_core_type[0].measured_at = at(10.0 * static_cast<double>(steps));
      auto snapshot = next_snapshot(6);
      journal.add(std::move(snapshot), on(10.0 * static_cast<double>(steps)));
    }
  }

  [[nodiscard]] const model::History& history() const { return journal.unsaved(); }
};

}  // namespace

TEST_CASE_METHOD(LevelledHost, "another clock source is a patch, and learning of the first is none") {
  const auto unknown = level();
  kernel.clock_source = "tsc";
  const auto before = level();
  CHECK_FALSE(before.differs_from(unknown));
  kernel.clock_source = "hpet";
  CHECK(level().differs_from(before));
  CHECK(model::changes_between(before, level()) == Texts{"clock source tsc to hpet"});
}

TEST_CASE_METHOD(LevelledHost, "each kind of patch is another level, and is put in words") {
  const auto [patch, words] = GENERATE(table<void (*)(LevelledHost&), Texts>({
      {[](LevelledHost& host) { host.kernel.release = "6.1.0-59", host.kernel.build = "#2"; },
       {"kernel 6.1.0-58 to 6.1.0-59"}},
      {[](LevelledHost& host) { host.kernel.build = "#2"; }, {"kernel build #1 SMP Debian 6.1.190-1 to #2"}},
      {[](LevelledHost& host) { host.kernel.live_patches = {{"kpatch_1"}}; }, {"live patches none to kpatch_1"}},
      {[](LevelledHost& host) { host.kernel.boot_flags = {{"nosmt"}}; }, {"boot flags nosmt pti=on to nosmt"}},
      {[](LevelledHost& host) { host.cpu.microcode = "0xf4"; }, {"microcode 0xf0 to 0xf4"}},
      {[](LevelledHost& host) { host.cpu.smt = false; }, {"SMT on to off"}},
      {[](LevelledHost& host) { host.cpu.pcid = false; }, {"PCID on to off"}},
      {[](LevelledHost& host) { host.cpu.model_name = "EPYC"; }, {"CPU model Xeon to EPYC"}},
      {[](LevelledHost& host) { host.cpu.model = 106; }, {"CPU signature 6/85/7 to 6/106/7"}},
      {[](LevelledHost& host) { host.lines["meltdown"] = "Vulnerable"; },
       {"pti turned off", R"(meltdown "Mitigation: PTI" to "Vulnerable")"}},
      {[](LevelledHost& host) { host.kernel.release = "6.2", host.lines["mds"] = "Mitigation: Clear CPU buffers"; },
       {"kernel 6.1.0-58 to 6.2", "verw turned on", R"(mds not reported to "Mitigation: Clear CPU buffers")"}},
  }));
  const auto before = level();
  patch(*this);
  CHECK(level().differs_from(before));
  CHECK(before.differs_from(level()));
  CHECK(model::changes_between(before, level()) == words);
}

TEST_CASE_METHOD(LevelledHost, "a mechanism that a level leaves open is not said to be turned on or off") {
  const auto before = level();
  CHECK(before.mechanisms()->undecided.empty());
  lines["meltdown"] = "Not affected";  // but booted with pti=on
  CHECK(level().mechanisms()->undecided == std::set{model::Mechanism::pti});
  CHECK(model::changes_between(before, level()) == Texts{R"(meltdown "Mitigation: PTI" to "Not affected")"});
  CHECK(model::changes_between(level(), before) == Texts{R"(meltdown "Not affected" to "Mitigation: PTI")"});
}

TEST_CASE_METHOD(LevelledHost, "a hypervisor that stops holding its guests back is at another level") {
  auto known = level();
  lines["l1tf"] = "Mitigation: PTE Inversion; VMX: conditional cache flushes, SMT vulnerable";
  lines["itlb_multihit"] = "KVM: Mitigation: Split huge pages";
  known.learn(level());
  lines["itlb_multihit"] = "KVM: Mitigation: VMX disabled";
  CHECK_FALSE(level().differs_from(known));

  lines["l1tf"] = "Mitigation: PTE Inversion; VMX: vulnerable";
  lines["itlb_multihit"] = "KVM: Vulnerable";
  CHECK(level().differs_from(known));
  CHECK(model::changes_between(known, level()) ==
        Texts{R"(guest protection itlb_multihit "Mitigation: Split huge pages" to "Vulnerable")",
              R"(guest protection l1tf "conditional cache flushes" to "vulnerable")"});
}

TEST_CASE_METHOD(LevelledHost, "a guest that starts, a file that is not read and the flags' order are no patch") {
  const auto before = level();
  SECTION("guest") {
    lines["l1tf"] += "; VMX: conditional cache flushes, SMT vulnerable";
    lines["itlb_multihit"] = "KVM: Mitigation: Split huge pages";
  }
  SECTION("unreadable") { lines["meltdown"] = ""; }
  SECTION("missing") {
    lines.erase("meltdown");
    cpu = {};
    kernel = {kernel.release};
  }
  SECTION("order") { std::ranges::reverse(*kernel.boot_flags); }
  CHECK_FALSE(level().differs_from(before));
  CHECK(model::changes_between(before, level()).empty());
  CHECK(model::changes_between(level(), before).empty());
}

TEST_CASE_METHOD(RecordedHost, "an interval has the means of its minute, and no figure for what was not read") {
  run_for(2);
  const auto& interval = history().at(0).intervals.at(1);
  CHECK(interval.start == on(60));
  CHECK(interval.length.count() == 60);
  CHECK(*interval[Series::system] == Approx(20));
  CHECK(*interval[Series::cpu] == Approx(50));
  CHECK(*model::value_in(interval, model::probe::syscall, true) == Approx(1200));
  CHECK(
      (!interval[Series::tps] && !interval[Series::steal] && !interval[Series::iops] && !interval[model::probe::verw]));
}

TEST_CASE_METHOD(RecordedHost, "a counter that was reset gives no interval a false low") {
  run_for(1);
  auto readings = readings_after(12);
  readings.cpu->ticks[model::CpuMode::system] = 0;
  journal.add(tracker.advance(readings, probes, at(120)), on(120));
  CHECK_FALSE(history().at(0).intervals.at(1)[Series::system]);
}

TEST_CASE_METHOD(RecordedHost, "a change at run time counts once it has lasted, from when it was first seen") {
  run_for(1);
  cpu.smt = false;
  run_for(4);
  CHECK(history().size() == 1);
  SECTION("it lasts, and is then rolled back") {
    run_for(1);
    REQUIRE(history().size() == 2);
    CHECK(history()[1].start == on(120));
    CHECK(history()[1].intervals.size() == 4);
    cpu.smt = true;
    run_for(5);
    CHECK(model::changes_at(history(), 2) == Texts{"SMT off to on"});
  }
  SECTION("it is undone") {
    cpu.smt = true;
    run_for(10);
    REQUIRE(history().size() == 1);
    CHECK(history()[0].intervals.size() == 15);
  }
}

TEST_CASE_METHOD(RecordedHost, "no interval waits five minutes to be saved, even while the level flaps") {
  Random random{1};
  for (std::size_t minutes = 1; minutes < 200; ++minutes) {
    if (random.one_in(3)) cpu.microcode = std::to_string(random.below(3));
    run_for(1);
    std::size_t ready = 0;
    for (const auto& epoch : history()) ready += epoch.intervals.size();
    REQUIRE(minutes - ready <= 3);
  }
}

TEST_CASE_METHOD(RecordedHost, "an unmitigated epoch is the floor of later ones, before any reference file") {
  run_for(1);
  CHECK_FALSE(history().back().floor);
  const auto mitigated = std::pair{lines, probes};
  lines = {{"meltdown", "Vulnerable"}};
  kernel.boot_flags = {{"mitigations=off"}};
  for (const double nanoseconds : {400, 400, 400, 400, 400, 200, 900, 190}) {
    probes = timings({{"syscall", steady(nanoseconds)}});
    run_for(1);
  }
  std::tie(lines, probes) = mitigated;

  add_reference();
  model::Tracker later{{.references = references, .own_floors = model::floors_in(history())}};
  const auto cost = *later.advance(readings_after(0), probes, at(60)).cost_of("syscall");
  CHECK(cost.basis == model::Basis::measured);
  CHECK(cost.floor_seconds.value == Approx(200e-9));
  cpu.model = 106;
  CHECK(later.advance(readings_after(1), probes, at(70)).cost_of("syscall")->basis == model::Basis::modelled);
}

TEST_CASE_METHOD(PatchedHost, "a clock that was wrong for a while changes no verdict") {
  cost = 1.15;
  const double jump = GENERATE(-56 * 365 * day, -3 * day, -12 * hour, 2 * day, 70 * 365 * day);
  const double wrong_from = GENERATE(-2 * day, 0.0, 5 * day);
  CAPTURE(jump, wrong_from);
  const auto by_clock = [&](base::Date date) {
    return on(wrong_from) <= date && date < on(wrong_from + 6 * hour) ? date + base::Seconds{jump} : date;
  };
  model::History history{{on(from), {{{"kernel", "1"}}}}, {by_clock(on(0)), {{{"kernel", "2"}}}}};
  for (auto interval : intervals()) {
    auto& epoch = interval.start < on(0) ? history[0] : history[1];
    interval.start = by_clock(interval.start);
    epoch.intervals.push_back(interval);
  }
  const auto found = model::summary_of(model::with_dates_in_order(history), usual_windows);
  CHECK(found.since == on(0));
  CHECK(found.last_patch->comparison.signal(Series::system).change->value == Approx(change(Series::system).value));
}

TEST_CASE("whatever the clock did, dates come out in order and none is lost") {
  const int seed = GENERATE(range(0, 30));
  CAPTURE(seed);
  Random random{seed};
  model::History history{{on(0)}};
  for (double clock = 0; history[0].intervals.size() < 100;
       clock += random.one_in(10) ? random.between(-day, day) : 60) {
    history[0].intervals.emplace_back(on(clock), base::Seconds{60});
  }
  const auto ordered = model::with_dates_in_order(history).at(0);
  REQUIRE(ordered.intervals.size() == 100);
  CHECK(ordered.start <= ordered.intervals.front().start);
  CHECK(std::ranges::is_sorted(ordered.intervals, {}, &model::Interval::start));
}

TEST_CASE("an epoch's throughput is its benchmark's, and a probe's ratio is of cycles") {
  const auto epoch_with = [](double tps, double cycle) {
    model::Epoch epoch;
    for (int minute = 0; minute < 10; ++minute) {
      auto& interval = epoch.intervals.emplace_back(on(60 * minute), base::Seconds{60});
      interval.set(Series::tps, minute < 7 ? 0 : tps);
      interval.set(model::probe::syscall, 1e-7);
      interval.set(Series::cycle_seconds, cycle);
    }
    return model::figures_of(epoch);
  };
  CHECK(*epoch_with(900, 2e-10).ratio_to(epoch_with(1000, 4e-10), Series::tps) == Approx(0.9));
  CHECK(*epoch_with(900, 2e-10).ratio_to(epoch_with(1000, 4e-10), model::probe::syscall) == Approx(2));
  CHECK_FALSE(epoch_with(900, 2e-10).ratio_to(model::figures_of({}), Series::tps));
}
