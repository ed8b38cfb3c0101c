// What `report` reads: a CSV file, our own stored formats, and the answers of Prometheus and Zabbix.

#include "base/text.hpp"
#include "collectors/excerpts.hpp"
#include "evidence/csv/csv.hpp"
#include "evidence/csv/numbers.hpp"
#include "evidence/gather.hpp"
#include "evidence/prometheus/prometheus.hpp"
#include "evidence/zabbix/zabbix.hpp"
#include "exporter/files/diagnosis_file.hpp"
#include "exporter/files/host_file.hpp"
#include "exporter/files/reference_file.hpp"
#include "exporter/history/archive.hpp"
#include "exporter/history/repeats.hpp"
#include "exporter/json/epochs.hpp"
#include "exporter/json/rollout.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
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
  auto history = model::with_dates_in_order(exporter::without_repeats(parsed));
  report(model::Evidence::from(history, std::nullopt, windows), input);
  const auto load = model::take_common_load(history, std::nullopt);
  require_presentable(render::to_terminal(render::epochs_document(history, load, 0), false), input);
  require(is_utf8(exporter::epochs_json(history, load, 0)), "JSON is valid UTF-8");
}

void show(const model::gate::Fleet& fleet, std::string_view input) {
  const model::gate::Rollout rollout{fleet, windows};
  require_presentable(render::to_terminal(render::rollout_document(rollout), false), input);
  require_presentable(render::to_page(render::rollout_document(rollout), "1.0"), input);
  require(is_utf8(exporter::rollout_json(rollout)), "JSON is valid UTF-8");
  require(!fleet.input.is_partial() || rollout.outcome.decision() != model::gate::Decision::go,
          "partial data clear no patch");
}

// As one host, and then as a fleet.
void read_source(std::string_view input, std::optional<base::Date> patched_at,
                 const std::function<std::unique_ptr<evidence::Source>(const evidence::Question&)>& open) {
  evidence::Observer quiet;
  evidence::Question question{.patched_at = patched_at, .settings = windows, .observer = &quiet};
  std::optional<model::Evidence> host;
  accepts<std::runtime_error>([&] { host = evidence::gather_host(*open(question), question); });
  report(std::move(host), input);

  question.is_of_fleet = true;
  model::gate::Fleet fleet;
  if (accepts<std::runtime_error>([&] { fleet = evidence::gather_fleet(*open(question), question); }))
    show(fleet, input);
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
  read_source(
      input, input.size() % 2 == 0 ? std::optional{on(0)} : std::nullopt,
      [](const evidence::Question& question) { return evidence::csv_source({{folder.path() / "input"}}, question); });
}

void stored(std::string_view input) {
  accepts([&] { exporter::parse_facts(input); });
  model::Reference reference;
  if (accepts([&] { reference = exporter::parse_reference(input); })) use_reference(reference);
  model::Snapshot other_host;
  if (accepts([&] { other_host = exporter::parse_host(input, exporter::HostUse::forecast); })) {
    require_presentable(
        render::to_terminal(
            render::forecast_document(model::forecast_of(PretendHost{}.watch(), {.other_host = &other_host})), false),
        input);
  }
  exporter::DiagnosisFile file;
  if (accepts([&] { file = exporter::diagnosis_in(formats::parse_json(input)); })) {
    const auto readings = collectors::readings_in(file.kernel_files, {"vulnerabilities", "cpuinfo", "kernel", "cpu"});
    const auto text = render::to_terminal(render::summarise(model::replayed(file.diagnosis, readings)), false);
    require(is_utf8(text) && !base::contains(text, "\x1b"), "a replay cannot steer a terminal");
  }
  model::History history;
  if (accepts([&] { history = exporter::parse_archive(input); })) use_history(history, input);
}

// Each line is a word, a space and an answer. A request gets the first answer whose word is in its path or its query.
void prometheus(std::string_view input) {
  const auto get = [&](const std::string& path, const evidence::PrometheusClient::Parameters& parameters) {
    for (const auto line : base::lines(input)) {
      const auto [word, answer] = base::cut(line, ' ');
      if (base::contains(path + parameters.front().second, word))
        return evidence::PrometheusClient::Answer{200, std::string{answer}};
    }
    return evidence::PrometheusClient::Answer{
        200, path.ends_with("values") ? R"({"data":[]})" : R"({"data":{"result":[]}})"};
  };
  const evidence::PrometheusOptions options;
  read_source(input, on(0),
              [&](const evidence::Question& question) { return evidence::prometheus_source(options, question, get); });
}

// The input is an object with each method's result.
void zabbix(std::string_view input) {
  formats::JsonInput results;
  if (!accepts([&] { results = formats::parse_json(input); })) return;
  const auto call = [&](const std::string& method, const formats::JsonInput& /*parameters*/) {
    return results.contains(method) ? results[method] : formats::JsonInput::array();
  };
  const evidence::ZabbixOptions options;
  read_source(input, on(0),
              [&](const evidence::Question& question) { return evidence::zabbix_source(options, question, call); });
}

}  // namespace fuzz
