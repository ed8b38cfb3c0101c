#include "exporter/json/snapshot.hpp"
#include "exporter/metrics/exposition.hpp"
#include "render/html/html.hpp"
#include "render/summary/sections.hpp"
#include "render/terminal/terminal.hpp"
#include "support/boot_hosts.hpp"
#include "support/catch.hpp"

namespace {

std::string what_to_do(const model::Snapshot& snapshot) {
  std::string text;
  for (const auto& row : render::advice_section(snapshot).rows) text += row.label + ": " + row.value + "\n";
  return text;
}

PretendHost host_with_tsa_open_to_guests() {
  auto host = zen3_host();
  host.kernel.boot_flags = {{"tsa=user"}};
  host.lines["tsa"] = "Mitigation: Clear CPU buffers: user/kernel boundary";
  return host;
}

}  // namespace

TEST_CASE("at any load, the card, the section and the metrics give one share, or none does") {
  PretendHost host;
  const double busy_seconds = GENERATE(0.01, 1.0, 2.0, 9.0);
  host.user_seconds = 0.6 * busy_seconds;
  host.system_seconds = 0.4 * busy_seconds;
  const auto snapshot = host.watch();
  const auto card = render::cost_headline(snapshot).value();
  const auto row = render::overhead_section(snapshot).rows.at(0);
  const bool has_metric = base::contains(exporter::to_prometheus(snapshot), "\nmitigation_overhead_ratio ");
  CHECK(has_metric == (busy_seconds >= 1));
  CHECK(card.value.ends_with('%') == has_metric);
  CHECK(row.value == (has_metric ? card.value : "too idle"));
}

TEST_CASE("three busy CPUs of 64 are not called idle") {
  model::Snapshot snapshot;
  snapshot.workload.overhead.emplace().ratio = {0.16, 0.05, 0.7};
  snapshot.workload.activity = {
      .elapsed = base::Seconds{10}, .capacity = base::Seconds{640}, .busy = base::Seconds{30}};
  const auto card = render::cost_headline(snapshot).value();
  CHECK(card.value == "16%");
  CHECK_THAT(card.note, Contains("That is 0.48 of the 3.0 cores") && !Contains("idle"));
}

TEST_CASE("nothing to do is said only where everything could be checked") {
  auto host = ice_lake_host();
  auto snapshot = host.watch();
  snapshot.workload.unpriced.clear();
  CHECK_THAT(what_to_do(snapshot), Contains("Nothing was found"));

  snapshot.is_history_off = true;
  CHECK_THAT(what_to_do(snapshot), Contains("Not known") && Contains("--no-history") && !Contains("Nothing was found"));
  CHECK_THAT(render::patch_headline(snapshot).value().note, Contains("--no-history"));

  snapshot.is_history_off = false;
  snapshot.workload.unpriced = {"gather_data_sampling"};
  CHECK_THAT(what_to_do(snapshot), Contains("has no price") && !Contains("Nothing was found"));

  host.probes = {};
  CHECK_THAT(what_to_do(host.watch()), Contains("the syscall probe has no timing") && !Contains("Nothing was found"));
}

TEST_CASE("a flaw that is open or unknown gets advice, under the name that the forecast gives it") {
  auto host = zen3_host();
  host.lines["spec_rstack_overflow"] = "Vulnerable";
  host.lines["srbds"] = "Unknown: Dependent on hypervisor status";
  const auto snapshot = host.watch();
  CHECK_THAT(what_to_do(snapshot), Contains("does not fully protect against SRSO") &&
                                       Contains("not known whether this host is protected against SRBDS"));
  CHECK_THAT(exporter::to_json(snapshot), Contains(R"("id": "open_flaws")") && Contains(R"("id": "unknown_flaws")"));
  const auto rows = render::mitigations_section(snapshot).rows;
  const auto srso = std::ranges::find(rows, "SRSO", &render::Row::label);
  REQUIRE(srso != rows.end());
  CHECK(srso->note == "[spec_rstack_overflow]");
}

TEST_CASE("the card is not green where the boot flags leave a mitigated flaw open") {
  CHECK(render::flaws_headline(zen3_host().watch()).value().tone == render::Tone::good);
  const auto snapshot = host_with_tsa_open_to_guests().watch();
  const auto card = render::flaws_headline(snapshot).value();
  CHECK(card.tone == render::Tone::warning);
  CHECK_THAT(card.note, Contains("against TSA, which matters only if this host runs guests"));
  CHECK_THAT(exporter::to_json(snapshot), Contains(R"("id": "boot_flags_may_expose")"));
}

TEST_CASE("what only a guest could use comes last on a host without guests, and first on a hypervisor") {
  auto host = host_with_tsa_open_to_guests();
  host.cpu.smt_control = "off";
  host.cpu.smt = false;
  auto snapshot = host.watch();
  REQUIRE(snapshot.advice.size() > 1);
  CHECK(snapshot.advice.back().topic == model::Topic::boot_flags_may_expose);
  CHECK_THAT(what_to_do(snapshot), Contains("No guest ran"));

  snapshot.workload.activity.guest = base::Seconds{1};
  CHECK(model::advise(snapshot).front().topic == model::Topic::boot_flags_may_expose);
}

TEST_CASE("a command stands apart and on one line, and other backticks stay text") {
  const auto sentence = std::string(70, 'x') + " `db` runs `mitigation_exporter check --format <json>`. A lone `--";
  const render::Document document{.passages = {{.blocks = {render::Paragraph{sentence}}}}};
  CHECK_THAT(render::to_html(document.passages),
             Contains("`db` runs <code>mitigation_exporter check --format &#60;json&#62;</code>. A lone `--"));
  CHECK_THAT(render::to_terminal(document, false),
             Contains("`db` runs\n`mitigation_exporter check --format <json>`. A lone `--\n"));
}
