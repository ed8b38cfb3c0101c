#include "base/text.hpp"
#include "exporter/json/report.hpp"
#include "exporter/json/rollout.hpp"
#include "formats/json_input.hpp"
#include "render/html/html.hpp"
#include "render/report/report.hpp"
#include "render/rollout/rollout.hpp"
#include "render/terminal/terminal.hpp"
#include "support/catch.hpp"
#include "support/patched_fleet.hpp"

namespace {

using Gaps = std::vector<std::string>;
constexpr auto silent_store = "Prometheus warned that one store did not answer.";

model::Report report_with(const Gaps& gaps, const PatchedHost& host) {
  model::Evidence evidence{.windows = model::windows_around(on(0), host.patches, usual_windows),
                           .changes = {"kernel 6.1.0-58 to 6.1.0-59"},
                           .intervals = host.intervals(),
                           .latest = on(host.until)};
  evidence.input.gaps = gaps;
  return {std::move(evidence), usual_windows};
}

model::gate::Rollout rollout_with(const Gaps& gaps, double cost, int patched = 8) {
  PatchedFleet fleet{.input = {.gaps = gaps}};
  fleet.add(patched, PatchedFleet::patched(cost));
  fleet.add(8, {});
  return fleet.judge();
}

// Each on one line, so that a sentence can be found wherever it was wrapped.
std::array<std::string, 2> text_and_page_of(const render::Document& document) {
  return {base::join(base::words(render::to_terminal(document, false)), " "), render::to_page(document, "1.0")};
}

void check_gap_follows(const std::string& answer, const std::string& shown) {
  std::size_t place = 0;
  for (const auto* part : {answer.c_str(), "The data are incomplete", silent_store, "What to do"}) {
    CAPTURE(part);
    place = shown.find(part, place);
    REQUIRE(place != std::string::npos);
  }
}

}  // namespace

TEST_CASE("a report that a gap keeps from clearing a patch says so, and says to mend it") {
  const PatchedHost host{.cost = GENERATE(0.8, 1.0), .until = GENERATE(5 * day, 15 * day)};
  REQUIRE(report_with({}, host).comparison.verdict != model::Verdict::inconclusive);
  const auto report = report_with({silent_store}, host);
  for (const auto& shown : text_and_page_of(render::report_document(report))) {
    check_gap_follows("a cost may hide in what they lack", shown);
    CHECK_THAT(shown, Contains("mend the gaps in the data, and ask again"));
    CHECK_THAT(shown, !Contains("Nothing needs doing") && !Contains("could be anything") && !Contains("wait for more"));
  }
}

TEST_CASE("a rollout that a gap keeps from going on says so, and says to mend it") {
  const double cost = GENERATE(0.8, 1.0);
  REQUIRE(rollout_with({}, cost).outcome.decision() == model::gate::Decision::go);
  for (const auto& shown : text_and_page_of(render::rollout_document(rollout_with({silent_store}, cost)))) {
    check_gap_follows("a cost may hide in what they lack", shown);
    CHECK_THAT(shown, Contains("Mend the gaps, and ask again"));
    CHECK_THAT(shown, !Contains("too early") && !Contains("too uncertain") && !Contains("do not rule out"));
  }
}

TEST_CASE("with a gap, seeing no patched host does not mean that there is none") {
  for (const auto& shown : text_and_page_of(render::rollout_document(rollout_with({silent_store}, 1, 0))))
    CHECK_THAT(shown, Contains(silent_store) && Contains("Mend the gaps") && !Contains("nothing to judge"));
}

TEST_CASE("a cost that shows in spite of a gap keeps its answer, and gains the warning") {
  for (const auto& document : {render::report_document(report_with({silent_store}, {.cost = 1.2})),
                               render::rollout_document(rollout_with({silent_store}, 1.2))}) {
    for (const auto& shown : text_and_page_of(document)) {
      check_gap_follows("is the likely cause", shown);
      CHECK_THAT(shown, Contains("ask again: the figure may change") && !Contains("may hide"));
    }
  }
}

TEST_CASE("whole data get no word of gaps") {
  const double cost = GENERATE(1.0, 1.2);
  for (const auto& document :
       {render::report_document(report_with({}, {.cost = cost})), render::rollout_document(rollout_with({}, cost))}) {
    for (const auto& shown : text_and_page_of(document))
      CHECK_THAT(shown, !Contains("incomplete") && !Contains("gaps"));
  }
}

TEST_CASE("the JSON of a report and of a rollout lists the gaps, even if there is none") {
  const auto gaps = GENERATE(Gaps{}, Gaps{silent_store});
  for (const auto& json : {exporter::report_json(report_with(gaps, {})), exporter::rollout_json(rollout_with(gaps, 1))})
    CHECK(formats::parse_json(json).at("input").at("gaps").get<Gaps>() == gaps);
}
