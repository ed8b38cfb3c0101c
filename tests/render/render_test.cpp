#include <fmt/format.h>

#include "collectors/collection.hpp"
#include "exporter/json/snapshot.hpp"
#include "exporter/metrics/exposition.hpp"
#include "formats/dates.hpp"
#include "model/tracker.hpp"
#include "render/html/status_page.hpp"
#include "render/summary/sections.hpp"
#include "render/terminal/terminal.hpp"
#include "render/words/numbers.hpp"
#include "support/catch.hpp"
#include "support/expected.hpp"
#include "support/host.hpp"
#include "support/patched_host.hpp"
#include "support/time.hpp"

namespace {

using base::Seconds;

model::Snapshot snapshot_of(const std::filesystem::path& host) {
  const auto folder = SOURCE_FOLDER / host;
  auto readings = collectors::Collection{{folder / "proc", folder / "sys"}, {"process"}}.read({});
  for (auto& [name, status] : readings.collectors) status.took = Seconds{0.001};
  auto probed = timings({{"syscall", timing(500, 400, 4)}, {"tlb_refill", timing(300, 250, 4)}});
  probed.cpu_spent = Seconds{0.005};
  probed.budget = 0.0005;
  probed.seccomp = false;

  // Ten seconds in which one CPU ran a database and a little else.
  model::Tracker tracker{{.origin = model::Origin::counter_start}};
  tracker.advance(readings, probed, at(0), profile_of({}));
  readings.cpu->ticks[model::CpuMode::user] += 600;
  readings.cpu->ticks[model::CpuMode::system] += 400;
  readings.events[model::Event::context_switch] += 400000;
  const auto profile = profile_of({{"postgresql.service", database_tally(9000)}, {"backup", computing_tally(1000)}});
  return tracker.advance(readings, probed, at(10), profile);
}

model::Snapshot with_database(const std::string& name) {
  return {.work = {{"postgres", {}}}, .postgres = {{"postgres", {.transactions_by_database = {{name, {1, 1}}}}}}};
}

}  // namespace

TEST_CASE("each host renders its expected scrape and summary") {
  const auto host = std::filesystem::path{"tests/hosts"} / GENERATE("zen3-guest", "pti-without-pcid", "arm64");
  const auto snapshot = snapshot_of(host);
  check_against(host / "expected.prom", exporter::to_prometheus(snapshot));
  check_against(host / "expected.txt", render::to_terminal(render::summarise(snapshot), false));
}

TEST_CASE("a patch renders its expected scrape and summary") {
  const PatchedHost host{.cost = 1.2, .until = 5 * day, .alter = [](model::Interval& interval, bool is_after) {
                           interval.set(model::Series::steal, is_after ? 1.5 : 0);
                         }};
  const model::History history{{on(host.from), {{{"kernel", "6.1.0-58"}, {"microcode", "0xf0"}}}},
                               {on(0), {{{"kernel", "6.1.0-59"}, {"microcode", "0xf0"}}}, {}, host.intervals()}};
  auto summary = model::summary_of(history, usual_windows);
  // The last digits differ between machines.
  const auto report = std::make_shared<model::Report>(*summary.last_patch);
  summary.last_patch = report;
  for (auto& signal : report->comparison.signals) {
    const auto rounded = [](double value) { return std::round(64 * value) / 64; };
    if (signal.before) signal.before = rounded(*signal.before), signal.after = rounded(*signal.after);
    if (auto& change = signal.change) change = {rounded(change->value), rounded(change->low), rounded(change->high)};
  }
  const model::Snapshot snapshot{.history = base::Outcome{}, .history_summary = summary};
  check_against("tests/hosts/patched/expected.prom", exporter::to_prometheus(snapshot));
  check_against("tests/hosts/patched/expected.txt", render::to_terminal(render::summarise(snapshot), false));
}

TEST_CASE("where nothing is known, nothing but the version is published") {
  const auto text = exporter::to_prometheus({});
  CHECK(std::ranges::count(text, '\n') == 3);
  CHECK_THAT(text, Contains("build_info"));
  CHECK_THAT(exporter::to_json(model::Snapshot{}),
             Contains(R"("pcid": null)") && Contains(R"("iops": null)") && !Contains(": 0"));
}

TEST_CASE("a value that is not a number is not published") {
  CHECK_THAT(exporter::to_prometheus({.events = {{model::Event::interrupt, {1, std::nan("")}}}}),
             Contains("events_total") && !Contains("events_per_second"));
}

TEST_CASE("a hybrid CPU's main series are its fastest cores', and every type has its own") {
  const model::ProbeTimings probe{.by_core_type = {{"performance", Seconds{1}}, {"efficiency", Seconds{2}}}};
  CHECK_THAT(exporter::to_prometheus({.timings = model::Timings{{{"syscall", probe}}}}),
             Contains("probe_operation_seconds{probe=\"syscall\"} 1\n") &&
                 Contains("core_operation_seconds{probe=\"syscall\",core_type=\"efficiency\"} 2\n"));
}

TEST_CASE("a hybrid CPU's floor stands under the cores that it is of") {
  const model::ProbeTimings probe{.by_core_type = {{"performance", Seconds{1}}, {"efficiency", Seconds{2}}}};
  const auto section = render::probes_section(
      {.timings = model::Timings{{{"syscall", probe}}}, .probe_costs = {{"syscall", {model::Estimate::exactly(0.5)}}}});
  REQUIRE(section.rows.size() == 3);
  CHECK(section.rows[1].label == "  unmitigated");
}

TEST_CASE("a server that was named and is down is not called none") {
  model::Snapshot snapshot{.collectors = {{"postgres", {{base::Health::unavailable}, {}, 0}}}};
  CHECK(render::work_sections(snapshot).size() == 1);
  snapshot.collectors["nginx"] = {{base::Health::failed}, {}, 0};
  CHECK(render::work_sections(snapshot).empty());
}

TEST_CASE("epochs that make no patch do not move the date at which the history began") {
  const model::PatchLevel usual{{{"live patches", "kpatch_1"}}};
  const model::PatchLevel booting{{{"live patches", "none"}}};
  const auto summary =
      model::summary_of({{on(0), usual}, {on(9 * day), booting}, {on(9 * day + 60), usual}}, usual_windows);
  CHECK_THAT(render::patch_section({.history_summary = summary}).rows.at(0).value,
             Contains("began, at " + formats::date_text(on(0))));
}

TEST_CASE("outside text stays text in every format") {
  const std::string hostile = "<b>\"\\\n\x1b[2J\xff";
  auto snapshot = with_database(hostile);
  snapshot.workload.overhead.emplace().services = {{hostile, 1, {model::Estimate::exactly(0.1)}}};
  CHECK_THAT(exporter::to_prometheus(snapshot), Contains("{service=\"<b>\\\"\\\\\\n [2J\uFFFD\"} 0.1"));
  CHECK_THAT(exporter::to_prometheus(snapshot), Contains("{database=\"<b>\\\"\\\\\\n [2J\uFFFD\"} 1"));
  CHECK_THAT(exporter::to_json(snapshot), Contains("\"<b>\\\"\\\\\\n\\u001b[2J\uFFFD\""));
  CHECK_THAT(render::StatusPage(hostile, "/\"><i>", "1.0").render(snapshot, on(0)),
             Contains("&#60;b&#62;") && !Contains("<b>") && !Contains("<i>"));
  CHECK_THAT(render::to_terminal(render::summarise(snapshot), false), Contains("<b>") && !Contains("\x1b"));
}

TEST_CASE("figures have the digits they deserve") {
  CHECK(render::duration_text(412.3e-9) == "412 ns");
  CHECK(render::duration_text(999.7e-9) == "1 µs");
  CHECK(render::duration_text(1.254e-3) == "1.25 ms");
  CHECK(render::percent_text(0.0714) == "7.1%");
  CHECK(render::percent_text(0.0001) == "<0.1%");
  CHECK(render::percent_text(0.997) == ">99%");
  CHECK(render::rough_count_text(143210) == "140,000");
  CHECK(render::count_text(0) == "0");
  CHECK(render::count_text(1480512.4) == "1,480,512");
}

TEST_CASE("whatever the labels, a scrape has no series twice and no control character") {
  model::Snapshot snapshot;
  snapshot.kernel = {"6.1\x1b[2J\a", {{"pti=\xff", "pti=\xfe", "nosmt"}}};
  const auto scrape = exporter::to_prometheus(snapshot);
  CHECK_THAT(scrape, Contains("{kernel=\"6.1 [2J \"} 1\n"));
  CHECK_THAT(scrape, Contains("gauge\nmitigation_boot_flag_info{flag=\"pti=\uFFFD\"} 1\n"
                              "mitigation_boot_flag_info{flag=\"nosmt\"} 1\n"));
}
