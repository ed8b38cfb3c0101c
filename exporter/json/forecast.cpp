#include "exporter/json/forecast.hpp"

#include "exporter/json/overhead.hpp"
#include "render/forecast/exposure_words.hpp"
#include "render/forecast/forecast.hpp"
#include "render/words/terms.hpp"

namespace exporter {
namespace {

Json openings_json(const model::Openings& openings) {
  auto list = Json::array();
  for (const auto& [opening, gap] : openings) {
    list.push_back({{"vulnerability", model::file_of(opening.flaw)},
                    {"name", base::name_of(opening.flaw)},
                    {"attack", base::name_of(opening.attack)},
                    {"certain", gap.is_certain},
                    {"still_mitigated", gap.is_still_mitigated},
                    {"text", render::attack_text(opening.attack)}});
  }
  return list;
}

// A line that is not explained has an entry too, so that an empty list always means that nothing opens.
Json exposure_json(const model::Exposure& exposure) {
  auto list = openings_json(exposure.openings);
  for (const auto& [file, cause] : exposure.unexplained) {
    list.push_back({{"vulnerability", file},
                    {"name", render::flaw_name_of_file(file)},
                    {"attack", nullptr},
                    {"certain", false},
                    {"still_mitigated", false},
                    {"text", render::unexplained_text(cause)}});
  }
  return list;
}

Json present_exposure_json(const model::PresentExposure& present) {
  return present.exposure.is_proven_none() && !present.is_proven_none() ? Json() : exposure_json(present.exposure);
}

Json saving_json(const model::Saving& saving, const char* name) {
  return {{name, saving.value}, {"low", saving.low}, {"high", saving.high}};
}

Json option_json(const model::Option& option, const model::Forecast& forecast) {
  const auto& reboot = option.reboot;
  const auto& cost = option.cost;
  const bool has_saving = cost && render::says_what_is_saved(option, cost->saving);
  auto states = Json::object();
  for (const auto& [file, state] : reboot.states) states[file] = base::name_of(state);
  Json smt;
  if (reboot.changes_smt) {
    smt = {{"on", reboot.smt},
           {"threads", or_null(option.threads)},
           {"published_capacity_ratio", {{"low", 0}, {"high", model::most_lost_without_smt}}}};
  }
  return {{"flags", reboot.flags},
          {"mechanisms", base::names_in(reboot.mechanisms.active)},
          {"overhead", cost ? estimate_json(cost->overhead) : Json()},
          {"exposes", reboot.exposes.files()},
          {"boot_flags", reboot.boot_flags},
          {"undecided_mechanisms", base::names_in(reboot.mechanisms.undecided)},
          {"states", states},
          {"saving", has_saving ? saving_json(cost->saving, "ratio") : Json()},
          {"cores_saved", has_saving ? saving_json(cost->saving * forecast.demand->busy_cores(), "cores") : Json()},
          {"typical_overhead", option.typical ? estimate_json(option.typical->overhead) : Json()},
          {"unpriced", option.unpriced},
          {"smt", smt},
          {"exposure", exposure_json(reboot.exposes)},
          {"unknown_kernel_options", base::names_in(reboot.exposes.rests_on)},
          {"protection", openings_json(reboot.protects.openings)},
          {"untried", reboot.is_untried},
          {"text", render::option_text(option)}};
}

}  // namespace

std::string to_json(const model::Forecast& forecast) {
  const auto& demand = forecast.demand;
  auto options = Json::array();
  for (const auto& option : forecast.options) options.push_back(option_json(option, forecast));
  Json workload;
  if (demand) {
    workload = {{"from", base::name_of(forecast.watched)},
                {"seconds", demand->elapsed.count()},
                {"cpu_seconds", demand->busy.count()}};
  }
  return to_text(Json{{"now", demand ? estimate_json(demand->overhead) : Json()},
                      {"basis", forecast.basis ? Json(base::name_of(*forecast.basis)) : Json()},
                      {"unpriced", forecast.unpriced},
                      {"options", options},
                      {"workload", workload},
                      {"why_no_overhead", text_or_null(forecast.why_no_demand)},
                      {"why_no_options", text_or_null(forecast.why_no_options)},
                      {"left_out", forecast.left_out},
                      {"typical_overhead", forecast.typical ? estimate_json(forecast.typical->overhead) : Json()},
                      {"boot_flags", forecast.boot_flags},
                      {"mechanisms", base::names_in(forecast.mechanisms.active)},
                      {"exposure", present_exposure_json(forecast.exposed_by_present_flags)},
                      {"flags_without_rule", forecast.exposed_by_present_flags.unjudged_flags},
                      {"exposure_text", text_or_null(render::present_exposure_text(forecast.exposed_by_present_flags))},
                      {"other_cpu", text_or_null(forecast.other_cpu)},
                      {"overhead_here", forecast.overhead_here ? estimate_json(*forecast.overhead_here) : Json()}});
}

}  // namespace exporter
