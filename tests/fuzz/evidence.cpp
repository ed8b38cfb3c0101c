// What `report` reads: a CSV file, our own stored formats, and the answers of Prometheus and Zabbix.

#include "base/text.hpp"
#include "collectors/excerpts.hpp"
#include "evidence/csv/csv.hpp"
#include "evidence/csv/numbers.hpp"
#include "evidence/prometheus/api.hpp"
#include "evidence/prometheus/prometheus.hpp"
#include "evidence/zabbix/api.hpp"
#include "evidence/zabbix/zabbix.hpp"
#include "exporter/files/check_file.hpp"
#include "exporter/files/diagnosis_file.hpp"
#include "exporter/files/reference_file.hpp"
#include "exporter/history/archive.hpp"
#include "exporter/json/epochs.hpp"
#include "exporter/json/rollout.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "model/history/repeats.hpp"
#include "model/history/side_by_side.hpp"
#include "render/forecast/forecast.hpp"
#include "render/html/html.hpp"
#include "render/report/epochs.hpp"
#include "render/rollout/rollout.hpp"
#include "render/summary/summary.hpp"
#include "render/terminal/terminal.hpp"
#include "support/host.hpp"
#include "support/scratch.hpp"

namespace fuzz {
namespace {

void use_reference(const model::Reference& reference) {
  const auto written = exporter::to_reference_file(reference);
  require(exporter::to_reference_file(exporter::parse_reference(written)) == written, "a reference reads back");
  const auto overhead = PretendHost{.cpu = reference.processor, .references = {reference}}.watch().workload.overhead;
  if (!overhead) return;
  const auto& ratio = overhead->ratio;
  require(0 <= ratio.low && ratio.low <= ratio.value && ratio.value <= ratio.high && ratio.high <= 1,
          "the overhead is a share, inside its interval");
}

void use_history(const model::History& parsed, std::string_view input) {
  const auto written = exporter::to_archive(parsed);
  require(exporter::to_archive(exporter::parse_archive(written)) == written, "an export reads back");
  auto history = model::as_it_happened(parsed);
  report(model::Evidence::from(history, std::nullopt, windows), input);
  const auto load = model::take_common_load(history, std::nullopt);
  require_presentable(render::to_terminal(render::epochs_document(history, load, 0), false), input);
  require(is_utf8(exporter::epochs_json(history, load, 0)), "JSON is valid UTF-8");
}

}  // namespace

void csv(std::string_view input) {
  using enum evidence::Quantity;
  for (const auto quantity : {cpu_time, rate, duration}) {
    const auto mark = evidence::decimal_mark_of(input, quantity);
    require(!mark || std::isfinite(evidence::parse_cell(input, quantity, *mark).value().number),
            "a cell is a finite number");
  }

  static const Scratch folder;
  folder.write("input", input);
  // The input's length decides whether the user says when the patch was.
  const auto patched_at = input.size() % 2 == 0 ? std::optional{on(0)} : std::nullopt;
  std::optional<model::Evidence> evidence;
  accepts<std::runtime_error>(
      [&] { evidence = evidence::evidence_from_csv({{folder.path() / "input"}}, patched_at, windows); });
  report(std::move(evidence), input);

  model::Fleet fleet;
  if (!accepts<std::runtime_error>([&] {
        fleet = evidence::fleet_from_csv({.paths = {folder.path() / "input"}, .is_fleet = true}, patched_at, windows);
      })) {
    return;
  }
  const model::Rollout rollout{fleet, windows};
  require_presentable(render::to_terminal(render::rollout_document(rollout), false), input);
  require_presentable(render::to_page(render::rollout_document(rollout), "1.0"), input);
  require(is_utf8(exporter::rollout_json(rollout)), "JSON is valid UTF-8");
}

void stored(std::string_view input) {
  accepts([&] { exporter::parse_facts(input); });
  model::Reference reference;
  if (accepts([&] { reference = exporter::parse_reference(input); })) use_reference(reference);
  model::Snapshot other_host;
  if (accepts([&] { other_host = exporter::parse_check(input); })) {
    require_presentable(
        render::to_terminal(
            render::forecast_document(model::forecast_of(PretendHost{}.watch(), {.other_host = &other_host})), false),
        input);
  }
  exporter::DiagnosisFile file;
  if (accepts([&] { file = exporter::parse_diagnosis(input); })) {
    const auto readings = collectors::readings_in(file.kernel_files, {"vulnerabilities", "cpuinfo", "kernel", "cpu"});
    const auto text = render::to_terminal(render::summarise(model::replayed(file.diagnosis, readings)), false);
    require(is_utf8(text) && !base::contains(text, "\x1b"), "a replay cannot steer a terminal");
  }
  model::History history;
  if (accepts([&] { history = exporter::parse_archive(input); })) use_history(history, input);
}

// Each line answers one request, and the last all that are left.
void prometheus(std::string_view input) {
  auto rest = input;
  evidence::PrometheusApi api{
      [&](const std::string& /*path*/, const evidence::PrometheusClient::Parameters& /*query*/) {
        const auto [line, later] = base::cut(rest, '\n');
        if (!later.empty()) rest = later;
        return evidence::PrometheusClient::Answer{200, std::string{line}};
      }};
  std::optional<model::Evidence> evidence;
  accepts<std::runtime_error>([&] { evidence = evidence::evidence_from_prometheus(api, {}, on(0), windows); });
  report(std::move(evidence), input);
}

// The input is an object with each method's result.
void zabbix(std::string_view input) {
  std::optional<model::Evidence> evidence;
  accepts<std::runtime_error>([&] {
    const auto results = formats::parse_json(input);
    evidence::ZabbixApi api{[&](const std::string& method, const formats::JsonInput& /*parameters*/) {
      return results.contains(method) ? results[method] : formats::JsonInput::array();
    }};
    evidence = evidence::evidence_from_zabbix(api, {}, on(0), windows);
  });
  report(std::move(evidence), input);
}

}  // namespace fuzz
