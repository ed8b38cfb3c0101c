#include "exporter/json/report.hpp"

#include "exporter/json/comparison.hpp"
#include "exporter/json/kernel_time.hpp"
#include "formats/dates.hpp"
#include "render/document/phrases.hpp"
#include "render/words/confounders.hpp"
#include "render/words/next_step.hpp"
#include "render/words/verdict.hpp"

namespace exporter {
namespace {

Json signal_json(const model::Signal& signal) {
  Json object{{"before", or_null(signal.before)},
              {"after", or_null(signal.after)},
              {"raw_change", or_null(signal.raw_change())}};
  object.update(change_json(signal.change));
  object["verdict"] = base::name_of(signal.verdict);
  object["wander"] = or_null(signal.wander);
  return object;
}

Json headroom_json(const model::Comparison& comparison) {
  const auto& change = comparison.signal(model::Series::tps).change;
  if (!change || !comparison.busy_hours) return {};
  const auto [cpu_percent, tps] = *comparison.busy_hours;
  Json object{{"cpu_percent", cpu_percent}, {"tps_before", tps}, {"tps_after", tps * (1 + change->value)}};
  object.update(change_json(change));
  return object;
}

Json window_json(const model::Span& span, base::Seconds data) {
  return {
      {"from", formats::to_rfc3339(span.from)}, {"to", formats::to_rfc3339(span.to)}, {"data_seconds", data.count()}};
}

Json empty_report_json() {
  return {{"host", nullptr},
          {"patched_at", nullptr},
          {"provisional", nullptr},
          {"verdict", base::name_of(model::Verdict::inconclusive)},
          {"decided_by", nullptr},
          {"answer", nullptr},
          {"next_step", nullptr},
          {"simulated", false},
          {"changes", Json::array()},
          {"confounders", Json::array()},
          {"confounder_texts", Json::object()},
          {"load", nullptr},
          {"cpu_of", nullptr},
          {"saturated", nullptr},
          {"headroom", nullptr},
          {"windows", nullptr},
          {"signals", Json::object()},
          {"input", nullptr}};
}

}  // namespace

std::string no_patch_json(const std::optional<std::string>& host) {
  auto document = empty_report_json();
  document.update(Json{{"host", or_null(host)}, {"next_step", render::step_without_a_patch}});
  document.update(cause_fields(nullptr));
  return to_text(document);
}

Json report_object(const model::Report& report) {
  auto document = empty_report_json();
  const auto& comparison = report.comparison;
  const auto* deciding = render::deciding_signal(comparison);
  document.update(Json{{"host", or_null(report.input.host)},
                       {"input", input_json(report.input)},
                       {"patched_at", formats::to_rfc3339(comparison.windows.patched_at)},
                       {"provisional", comparison.is_provisional},
                       {"verdict", base::name_of(comparison.verdict)},
                       {"decided_by", deciding != nullptr ? Json(deciding->name()) : Json()},
                       {"answer", render::without_backticks(render::answer_sentences(report))},
                       {"next_step", render::without_backticks(render::next_step_after(report))},
                       {"simulated", render::is_simulated(report)},
                       {"changes", report.changes},
                       {"load", load_json(comparison.load)},
                       {"cpu_of", comparison.is_by_server_cpu ? "server" : "host"},
                       {"saturated", or_null(comparison.is_saturated)},
                       {"headroom", headroom_json(comparison)},
                       {"windows",
                        {{"before", window_json(comparison.windows.before, comparison.data_before)},
                         {"after", window_json(comparison.after, comparison.data_after)}}}});
  for (const auto& confounder : comparison.confounders) {
    document["confounders"].push_back(confounder.name());
    document["confounder_texts"][confounder.name()] =
        render::without_backticks(render::confounder_sentence(confounder, comparison));
  }
  for (const auto& signal : comparison.signals) document["signals"][signal.name()] = signal_json(signal);
  document.update(cause_fields(&report));
  return document;
}

std::string report_json(const model::Report& report) { return to_text(report_object(report)); }

}  // namespace exporter
