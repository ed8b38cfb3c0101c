#include "exporter/json/overhead.hpp"

#include "render/document/phrases.hpp"
#include "render/words/advice.hpp"
#include "render/words/explanation.hpp"

namespace exporter {
namespace {

Json service_json(const model::ServiceShare& service) {
  Json object{{"service", service.name}};
  object.update(estimate_json(service.of_host()));
  object["busy_ratio"] = service.busy_ratio;
  object["calls_per_cpu_second"] = or_null(service.own.calls_per_cpu_second);
  return object;
}

Json term_json(const model::Term& term, const model::Snapshot& snapshot) {
  return {{"part", base::name_of(term.part)},
          {"mechanism", term.charge.mechanism},
          {"flaws", render::flaws_behind(term.charge, snapshot)},
          {"amount", term.amount},
          {"price", term.charge.amount.value},
          {"ratio", term.ratio()},
          {"evidence", base::name_of(term.charge.source)},
          {"rests_on", term.charge.rests_on}};
}

Json overhead_json(const model::Overhead& overhead, const model::Snapshot& snapshot) {
  auto object = estimate_json(overhead.ratio);
  object.update({{"basis", base::name_of(overhead.basis)},
                 {"method", base::name_of(overhead.method)},
                 {"why_system_time", text_or_null(overhead.why_system_time)},
                 {"syscall_boundary_ratio", or_null(overhead.syscall_boundary_ratio)},
                 {"kernel_ratio", or_null(overhead.kernel_ratio)},
                 {"calls_per_cpu_second", or_null(overhead.calls_per_cpu_second)},
                 {"by_mechanism", overhead.by_mechanism}});
  for (const auto& [part, ratio] : overhead.by_part) object["by_part"][base::name_of(part)] = estimate_json(ratio);
  object["by_service"] = nullptr;
  for (const auto& service : overhead.services) object["by_service"].push_back(service_json(service));
  object["would_narrow"] = snapshot.workload.would_narrow;
  const auto& slow_down = overhead.kernel_code_slow_down;
  object["kernel_code_slow_down"] = slow_down ? estimate_json(*slow_down) : Json();
  for (const auto& [source, ratio] : overhead.by_source) object["by_evidence"][base::name_of(source)] = ratio;
  object["terms"] = Json::array();
  for (const auto& term : overhead.terms) object["terms"].push_back(term_json(term, snapshot));
  return object;
}

Json advice_json(const model::Advice& advice) {
  auto savings = Json::array();
  const auto add = [&](const std::string& source, const std::string& service, const model::Saving& saving) {
    savings.push_back({{"source", text_or_null(source)},
                       {"service", text_or_null(service)},
                       {"ratio", saving.value},
                       {"low", saving.low},
                       {"high", saving.high}});
  };
  for (const auto& payer : advice.payers) add(payer.source, payer.service, payer.saving);
  if (advice.saving) add(advice.pattern ? advice.subjects.front() : "", "", *advice.saving);
  return {{"id", base::name_of(advice.topic)},
          {"text", render::without_backticks(render::advice_text(advice))},
          {"savings", savings.empty() ? Json() : savings}};
}

Json profiler_json(const model::Profile& profile) {
  auto object = outcome_json(profile.outcome);
  object["up"] = or_null(profile.is_up());
  object["coverage"] = or_null(profile.coverage());
  object["samples"] = static_cast<std::uint64_t>(profile.samples);
  object["lost_samples"] = profile.lost;
  object["throttles"] = profile.throttles;
  object["has_symbols"] = profile.has_symbols;
  return object;
}

}  // namespace

Json estimate_json(const model::Estimate& ratio) {
  return {{"ratio", ratio.value}, {"low", ratio.low}, {"high", ratio.high}};
}

Json outcome_json(const base::Outcome& outcome) {
  return {{"up", or_null(outcome.is_up())}, {"cause", text_or_null(outcome.cause)}};
}

Json workload_fields(const model::Snapshot& snapshot) {
  const auto& workload = snapshot.workload;
  auto advice = Json::array();
  for (const auto& one : snapshot.advice) advice.push_back(advice_json(one));
  return {{"profiler", snapshot.profile ? profiler_json(*snapshot.profile) : Json()},
          {"overhead", workload.overhead ? overhead_json(*workload.overhead, snapshot) : Json()},
          {"typical_overhead", workload.typical ? estimate_json(workload.typical->ratio) : Json()},
          {"why_no_overhead", text_or_null(workload.why_no_overhead)},
          {"unpriced", workload.unpriced},
          {"restricted_services", workload.activity.samples.restricted},
          {"advice", advice}};
}

}  // namespace exporter
