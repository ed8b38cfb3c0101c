#include "exporter/json/kernel_time.hpp"

#include "exporter/json/overhead.hpp"
#include "model/kernel_time/areas.hpp"
#include "render/document/phrases.hpp"
#include "render/words/causes.hpp"

namespace exporter {
namespace {

Json function_fields(const std::string& function) {
  const model::FunctionName name{function};
  return {{"function", text_or_null(std::string{name.symbol})}, {"module", text_or_null(std::string{name.module})}};
}

Json share_json(const std::optional<model::Change>& share) {
  return share ? Json{{"ratio", share->value}, {"low", share->low}, {"high", share->high}} : Json();
}

Json entry_json(const model::EntryTime& entry, const std::optional<model::Estimate>& mitigations) {
  Json object{{"entry", entry.entry},
              {"ratio", entry.ratio},
              {"mitigations", mitigations ? estimate_json(*mitigations) : Json()},
              {"services", Json::array()},
              {"functions", Json::array()}};
  for (const auto& [name, ratio] : entry.services) object["services"].push_back({{"service", name}, {"ratio", ratio}});
  for (const auto& [name, ratio] : entry.functions) {
    object["functions"]
        .emplace_back(function_fields(name))
        .update({{"area", base::name_of(model::area_of(name))}, {"ratio", ratio}});
  }
  return object;
}

Json causes_json(const std::vector<model::KernelCause>& causes) {
  auto list = Json::array();
  for (const auto& cause : causes) {
    auto& object = list.emplace_back(function_fields(cause.functions.empty() ? "" : cause.functions.front().name));
    object.update({{"area", cause.area},
                   {"entry", cause.site ? Json(cause.site->entry) : Json()},
                   {"service", cause.site ? Json(cause.site->service) : Json()}});
    object.update(share_json(cause.size));
    object.update({{"is_mitigation", or_null(cause.is_mitigation)},
                   {"basis", cause.is_priced ? "price" : "samples"},
                   {"text", render::cause_sentences(cause)},
                   {"functions", Json::array()}});
    for (const auto& function : cause.functions)
      object["functions"].emplace_back(function_fields(function.name))["ratio"] = function.after - function.before;
  }
  return list;
}

Json account_json(const model::Account& account) {
  return {{"whole", share_json(account.whole)},
          {"mitigations", share_json(account.mitigations)},
          {"named", share_json(account.named)},
          {"more_calls", share_json(account.more_calls)},
          {"unexplained", share_json(account.unexplained)}};
}

}  // namespace

Json kernel_time_fields(const model::Snapshot& snapshot) {
  const auto& breakdown = snapshot.kernel_time;
  Json fields{{"kernel_time", nullptr}, {"kernel_time_samples", nullptr}, {"why_no_kernel_time", nullptr}};
  if (!breakdown) {
    fields["why_no_kernel_time"] = model::why_no_breakdown(snapshot.profile);
    return fields;
  }
  fields.update({{"kernel_time", Json::array()}, {"kernel_time_samples", std::llround(breakdown->samples)}});
  for (const auto& entry : breakdown->entries)
    fields["kernel_time"].push_back(entry_json(entry, breakdown->mitigations_in(entry, snapshot.workload.overhead)));
  return fields;
}

Json dearer_json(const model::Causes* causes) {
  return causes != nullptr && !causes->why_unknown ? causes_json(causes->dearer) : Json();
}

Json cause_fields(const model::Report* report) {
  Json fields;
  for (const auto* name : {"causes", "cheaper", "why_no_causes", "cause_wait_seconds", "cause_samples", "account"})
    fields[name] = nullptr;
  if (report == nullptr) return fields;
  const auto& causes = report->causes;
  if (causes && !causes->why_unknown) {
    fields.update({{"causes", causes_json(causes->dearer)}, {"cheaper", causes_json(causes->cheaper)}});
  } else {
    fields["why_no_causes"] = render::without_backticks(render::why_no_causes_sentences(causes));
  }
  if (!causes) return fields;
  if (causes->wait) fields["cause_wait_seconds"] = std::ceil(causes->wait->count());
  fields["cause_samples"] = {{"before", std::llround(causes->before.samples)},
                             {"after", std::llround(causes->after.samples)}};
  if (report->account) fields["account"] = account_json(*report->account);
  return fields;
}

}  // namespace exporter
