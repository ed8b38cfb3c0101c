#include "exporter/json/rollout.hpp"

#include "base/text.hpp"
#include "exporter/json/comparison.hpp"
#include "formats/dates.hpp"
#include "render/document/phrases.hpp"
#include "render/words/rollout.hpp"
#include "render/words/rollout_steps.hpp"

namespace exporter {
namespace {

Json date_or_null(std::optional<base::Date> date) { return date ? Json(formats::to_rfc3339(*date)) : Json(); }

// Hosts that are only suspected are under the reason that names them.
Json hurt_json(const model::gate::Outcome& outcome) {
  if (!outcome.hurt || !outcome.has(model::gate::Reason::some_hosts_hurt)) return {};
  Json hurt{{"hosts", outcome.hurt->names}};
  hurt.update(change_json(outcome.hurt->change));
  hurt["in_common"] = outcome.hurt->in_common;
  return hurt;
}

Json recurrence_json(const std::optional<model::gate::Recurrence>& recurrence) {
  if (!recurrence) return {};
  auto causes = Json::array();
  for (const auto& cause : recurrence->causes) {
    causes.push_back(Json{{"area", cause.area},
                          {"function", text_or_null(cause.function)},
                          {"hosts", cause.hosts},
                          {"of_hosts", cause.of_hosts},
                          {"among", cause.is_among_hurt ? "hurt" : "patched"},
                          {"ratio", cause.ratio},
                          {"is_mitigation", or_null(cause.is_mitigation)}});
  }
  return causes;
}

std::string next_step_text(const model::gate::Rollout& rollout) {
  auto [first, sentences, last] = render::steps_after(rollout);
  sentences.insert(sentences.begin(), first);
  if (!last.empty()) sentences.push_back(last);
  return render::without_backticks(base::join(sentences, " "));
}

Json wave_json(const model::gate::Outcome& outcome) {
  auto signals = Json::object();
  for (const auto& [series, signal] : outcome.signals) {
    auto& object = signals[model::signal_name(series)] = change_json(signal.change);
    object.update(Json{{"shared_change", or_null(signal.shared)},
                       {"own_change", or_null(signal.own)},
                       {"compared", signal.compared},
                       {"verdict", base::name_of(signal.verdict)}});
  }
  auto reasons = Json::array();
  auto hosts_by_reason = Json::object();
  for (const auto& [reason, names] : outcome.reasons) {
    reasons.push_back(base::name_of(reason));
    if (!names.empty()) hosts_by_reason[base::name_of(reason)] = names;
  }
  return {{"verdict", base::name_of(outcome.verdict())},
          {"decision", base::name_of(outcome.decision())},
          {"reasons", reasons},
          {"hosts_by_reason", hosts_by_reason},
          {"hours", base::name_of(outcome.hours)},
          {"hurt", hurt_json(outcome)},
          {"patched", outcome.patched},
          {"controls", outcome.controls},
          {"signals", signals}};
}

Json member_json(const model::gate::HostOutcome& host) {
  auto signals = Json::object();
  for (const auto& [series, change] : host.changes) {
    signals[model::signal_name(series)] = {
        {"change", change},
        {"own_change", host.own.contains(series) ? Json(host.own.at(series)) : Json()},
        {"usual_change", host.usual.at(series)}};
  }
  return {{"host", host.name},
          {"group", text_or_null(host.group)},
          {"patched_at", date_or_null(host.patched_at)},
          {"replaced", host.is_replacement},
          {"change", or_null(host.change())},
          {"outlier", host.is_outlier},
          {"load", host.has_load ? Json(base::name_of(model::Series::tps)) : Json()},
          {"signals", signals},
          {"reason", host.omission ? Json(render::omission_text(host)) : Json()}};
}

}  // namespace

std::string rollout_json(const model::gate::Rollout& rollout) {
  const auto& [kernel, old_kernel, rivals, sought_at, patches] = rollout.candidate;
  Json document{{"kernel", text_or_null(kernel)}, {"old_kernel", text_or_null(old_kernel)}};
  document.update(wave_json(rollout.outcome));
  document.update(Json{{"began_at", patches ? Json(formats::to_rfc3339(patches->from)) : Json()},
                       {"last_patched_at", patches ? Json(formats::to_rfc3339(patches->to)) : Json()},
                       {"data_until", date_or_null(rollout.data_end)},
                       {"ask_again_at", date_or_null(rollout.ask_again_at)},
                       {"provisional", rollout.fills_at.has_value()},
                       {"answer", render::without_backticks(render::answer_sentences(rollout))},
                       {"next_step", next_step_text(rollout)},
                       {"causes", recurrence_json(rollout.recurrence)},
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
