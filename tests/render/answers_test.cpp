#include "exporter/json/report.hpp"
#include "render/document/chart.hpp"
#include "render/html/html.hpp"
#include "render/report/report.hpp"
#include "render/summary/sections.hpp"
#include "render/terminal/terminal.hpp"
#include "render/words/next_step.hpp"
#include "render/words/signals.hpp"
#include "render/words/terms.hpp"
#include "render/words/verdict.hpp"
#include "support/catch.hpp"
#include "support/host.hpp"
#include "support/patched_host.hpp"

namespace {

struct ReportedHost : PatchedHost {
  [[nodiscard]] model::Report report() const { return PatchedHost::report(changes); }

  [[nodiscard]] model::Snapshot snapshot() const {
    return {.history_summary =
                model::HistorySummary{.since = on(0), .last_patch = std::make_shared<model::Report>(report())}};
  }

  [[nodiscard]] std::string table_row(const std::string& label) const {
    std::string text;
    for (const auto& row : render::signals_table(compare()).rows) {
      for (const auto& cell : row) text += row.front().text == label ? cell.text + "|" : "";
    }
    return text;
  }

  std::vector<std::string> changes{"kernel 6.1.0-58 to 6.1.0-59"};
};

}  // namespace

TEST_CASE_METHOD(ReportedHost, "the headline leads with all CPU time, whichever signal decided the verdict") {
  const auto [in_kernel, lead, size] =
      GENERATE(table<double, std::string, std::string>({{1.6, "The same work takes 20% more CPU time", "20%"},
                                                        {1.12, "The data put the change in CPU time at +4.", "4."}}));
  alter = [factor = in_kernel](model::Interval& interval, bool is_after) {
    const double added = is_after ? (factor - 1) * interval[model::Series::system].value() : 0;
    for (const auto series : {model::Series::system, model::Series::cpu})
      interval.set(series, *interval[series] + added);
  };
  const auto headline = render::patch_headline(snapshot()).value();
  CHECK(headline.value == "regression");
  CHECK_THAT(headline.note, Catch::Matchers::StartsWith(lead) && Contains("the patch is the likely cause"));
  CHECK_THAT(render::next_step_after(report()), Contains("afford " + size) && Contains("more CPU time"));
}

TEST_CASE_METHOD(ReportedHost, "a regression too wide for one figure gives the least that it costs") {
  cost = 8;
  alter = [](model::Interval& interval, bool is_after) {
    for (const auto series : {model::Series::system, model::Series::cpu}) interval.set(series, *interval[series] / 5);
    interval.set(model::Series::cpus, is_after ? 4 : 16);
  };
  CHECK_THAT(render::outcome_sentence(report()), Contains("takes at least 9") && !Contains("("));
  CHECK_THAT(render::next_step_after(report()), Contains("afford at least 9"));
}

TEST_CASE_METHOD(ReportedHost, "headroom has a row of its own, apart from the traffic") {
  cost = 1.2;
  CHECK(table_row("TPS") == "TPS|1,000|1,000|0%|-|-|-|");
  CHECK_THAT(table_row("Headroom"), Contains("Headroom|-|-|-|-2") && Contains("regression"));
}

TEST_CASE_METHOD(ReportedHost, "unchanged says how little it rules out, and that nothing needs doing") {
  cost = 1.03;
  CHECK_THAT(table_row("All CPU time"), Contains("unchanged (under 10%)"));
  CHECK_THAT(render::answer_sentences(report()), Contains("Any change in CPU time is under 10%"));
  CHECK(render::next_step_after(report()) == "Nothing needs doing.");
  CHECK(render::advice_section(snapshot()).rows.at(0).label == "Nothing");
}

TEST_CASE_METHOD(ReportedHost, "a date that the user gave is not called a patch") {
  cost = 1.2;
  CHECK(render::headline(report()) == "The patch of 2026-01-09 00:00 UTC: regression");
  changes.clear();
  CHECK(render::headline(report()) == "Before and after 2026-01-09 00:00 UTC: regression");
  CHECK_THAT(render::answer_sentences(report()), !Contains("patch"));
}

TEST_CASE_METHOD(ReportedHost, "a saturated host's chart does not call its regression traffic") {
  CHECK_THAT(render::to_page(render::report_document(report()), "1.0"), Contains("traffic only moves them"));
  swing = 0;
  alter = [](model::Interval& interval, bool is_after) {
    interval.set(model::Series::cpu, 99);
    interval.set(model::Series::tps, is_after ? 800 : 1000);
  };
  CHECK_THAT(render::to_page(render::report_document(report()), "1.0"),
             Contains("moves them to the left") && !Contains("traffic only moves"));
}

TEST_CASE_METHOD(ReportedHost, "a simulated patch is marked in every format, and a real one in none") {
  const bool is_made_up = GENERATE(false, true);
  if (is_made_up) changes = {"kernel 6.1.0-simulated to 6.1.0-59"};
  CHECK(base::contains(render::to_terminal(render::report_document(report()), false), "are simulated") == is_made_up);
  CHECK(base::contains(render::to_page(render::report_document(report()), "1.0"), "are simulated") == is_made_up);
  CHECK(base::contains(exporter::report_json(report()), R"("simulated": true)") == is_made_up);
  CHECK(base::contains(render::patch_headline(snapshot()).value().label, "simulated") == is_made_up);
}

TEST_CASE("the remainder of the services comes last, however large, and is called what it is") {
  model::Snapshot snapshot;
  auto& overhead = snapshot.workload.overhead.emplace();
  overhead.ratio = model::Estimate::exactly(0.1);
  overhead.services = {{model::other_services, 0.9, {overhead.ratio}}, {"cron", 0.1, {overhead.ratio}}};
  std::vector<std::string> names;
  for (const auto& row : render::overhead_section(snapshot).rows) {
    if (row.bar) names.push_back(row.note);
  }
  CHECK(names == std::vector<std::string>{"cron: it uses 10% of the busy CPU time", "all other programs together"});
}

TEST_CASE("every mechanism, part and basis has its explanation") {
  for (const auto one : base::all_of<model::Mechanism>()) CHECK(!render::mechanism_meaning(base::name_of(one)).empty());
  for (const auto one : base::all_of<model::CostPart>()) CHECK(!render::part_meaning(one).empty());
  for (const auto one : base::all_of<model::Basis>()) CHECK(!render::basis_meaning(one).empty());
}

TEST_CASE("a collector that failed is never met with nothing to do") {
  const model::Snapshot broken{.collectors = {{"disk", {{base::Health::failed}}}}};
  CHECK_THAT(render::advice_section(broken).rows.at(0).value, Contains("the disk collector"));
}

TEST_CASE("one far dot is left off a chart, but not a whole side that lies apart") {
  using render::Chart;
  Chart chart{
      .plots = {{.dots = std::vector<Chart::Dot>(100, {10, 10})}, {.dots = std::vector<Chart::Dot>(6, {10, 50})}}};
  render::leave_out_far_dots(chart);
  CHECK(chart.note.empty());
  chart.plots[0].dots.push_back({5000, 10});
  render::leave_out_far_dots(chart);
  CHECK(chart.note == "1 dot lies far off the chart.");
  CHECK(chart.plots[0].dots.size() + chart.plots[1].dots.size() == 106);
}

TEST_CASE("axes have short numbers and real dates") {
  CHECK(render::amount_axis("", 150000).ticks.back().label == "150k");
  CHECK(render::amount_axis("", 1500000).ticks.back().label == "1.5M");
  CHECK(render::date_axis(on(0), on(4 * day)).ticks.at(1).label == "10 Jan");
  CHECK(render::date_axis(on(0), on(4 * hour)).ticks.at(1).label == "01:00");
}
