#include "exporter/json/rollout.hpp"

#include "exporter/json/comparison.hpp"
#include "formats/dates.hpp"
#include "render/document/phrases.hpp"
#include "render/words/rollout.hpp"

namespace exporter {
namespace {

Json wave_json(const model::WaveOutcome& outcome) {
  auto signals = Json::object();
  for (const auto& [series, signal] : outcome.signals) {
    auto& object = signals[model::signal_name(series)] = change_json(signal.change);
    object.update(Json{{"shared_change", or_null(signal.shared)},
                       {"own_change", or_null(signal.own)},
                       {"compared", signal.compared},
                       {"verdict", base::name_of(signal.verdict)}});
  }
  return {{"verdict", base::name_of(outcome.verdict)},
          {"decision", base::name_of(outcome.decision)},
          {"patched", outcome.patched},
          {"controls", outcome.controls},
          {"signals", signals}};
}

Json member_json(const model::HostOutcome& host) {
  auto signals = Json::object();
  for (const auto& [series, own] : host.own) {
    signals[model::signal_name(series)] = {
        {"change", host.changes.contains(series) ? Json(host.changes.at(series)) : Json()},
        {"own_change", own},
        {"usual_change", host.usual.at(series)}};
  }
  return {{"host", host.name},
          {"group", text_or_null(host.group)},
          {"patched_at", host.patched_at ? Json(formats::to_rfc3339(*host.patched_at)) : Json()},
          {"change", or_null(host.change())},
          {"outlier", host.is_outlier},
          {"load", host.load ? Json(base::name_of(*host.load)) : Json()},
          {"signals", signals},
          {"reason", host.omission ? Json(render::omission_text(host)) : Json()}};
}

}  // namespace

std::string rollout_json(const model::Rollout& rollout) {
  auto document = wave_json(rollout.outcome);
  document.update(Json{{"began_at", rollout.patches ? Json(formats::to_rfc3339(rollout.patches->from)) : Json()},
                       {"last_patched_at", rollout.patches ? Json(formats::to_rfc3339(rollout.patches->to)) : Json()},
                       {"provisional", rollout.fills_at.has_value()},
                       {"answer", render::without_backticks(render::answer_sentences(rollout))},
                       {"next_step", render::without_backticks(render::decision_sentences(rollout))},
                       {"caveats", render::caveat_sentences(rollout)},
                       {"changes", rollout.changes},
                       {"groups", Json::array()},
                       {"hosts", Json::array()},
                       {"left_out", Json::array()},
                       {"input", input_json(rollout.input)}});
  for (const auto& [name, group] : rollout.groups) {
    if (rollout.groups.size() == 1 && name.empty()) break;
    document["groups"].emplace_back(Json{{"group", text_or_null(name)}}).update(wave_json(group));
  }
  for (const auto& host : rollout.hosts) {
    if (host.is_left_out()) {
      document["left_out"].push_back(Json{{"host", host.name}, {"reason", render::omission_text(host)}});
    } else {
      document["hosts"].push_back(member_json(host));
    }
  }
  return to_text(document);
}

}  // namespace exporter
