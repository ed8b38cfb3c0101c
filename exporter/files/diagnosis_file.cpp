#include "exporter/files/diagnosis_file.hpp"

#include "base/utf8.hpp"
#include "exporter/files/reference_file.hpp"
#include "exporter/json/value.hpp"

namespace exporter {
namespace {

constexpr auto diagnosis_key = "mitigation_exporter_diagnosis";
constexpr int diagnosis_version = 1;
constexpr auto sees_indirect_calls_key = "sees_indirect_calls";  // The files of version 0.1.0 lack it, and saw none.
constexpr double largest_amount = 1e15;
constexpr double smallest_amount = 1e-15;  // dividing by less could overflow

// Each part's fields are listed once, for writing and for reading alike. `CostPart` may be const.
template <typename CostPart, typename Kind>
concept Is = std::same_as<std::remove_const_t<CostPart>, Kind>;

void each_field(Is<model::Estimate> auto& estimate, const auto& visit) {
  visit("value", estimate.value);
  visit("low", estimate.low);
  visit("high", estimate.high);
}

void each_field(Is<base::Outcome> auto& outcome, const auto& visit) {
  visit("state", outcome.health);
  visit("cause", outcome.cause);
}

void each_field(Is<model::CollectorStatus> auto& status, const auto& visit) {
  each_field(status.outcome, visit);
  visit("seconds", status.took);
  visit("abandoned_sessions", status.abandoned_sessions);
}

void each_field(Is<model::Timing> auto& timing, const auto& visit) {
  visit("core_type", timing.core_type);
  visit("seconds", timing.typical);
  visit("quiet_seconds", timing.quiet);
  visit("cycle_seconds", timing.cycle);
  visit("quiet_cycle_seconds", timing.quiet_cycle);
}

void each_field(Is<model::ProbeTimings> auto& probe, const auto& visit) {
  each_field(probe.outcome, visit);
  visit("rounds", probe.rounds);
  visit("by_core_type", probe.by_core_type);
}

void each_field(Is<model::Timings> auto& timings, const auto& visit) {
  visit("probes", timings.probes);
  visit("cpu_seconds", timings.cpu_spent);
  visit("budget", timings.budget);
  visit("seccomp", timings.seccomp);
}

template <typename CostPart>
requires Is<CostPart, model::ByThunk<double>> || Is<CostPart, model::ThunkTrials>
void each_field(CostPart& by_thunk, const auto& visit) {
  for (const auto thunk : base::all_of<model::Thunk>()) visit(std::string{base::name_of(thunk)}, by_thunk[thunk]);
}

void each_field(Is<model::ThunkTrial> auto& trial, const auto& visit) {
  visit("loss", trial.loss);
  visit("samples", trial.samples);
  visit("in_thunk", trial.in_thunk);
}

void each_field(Is<model::Tally> auto& tally, const auto& visit) {
  std::size_t place = 0;
  for (const auto* name : {"user", "leaving", "entering", "copying", "kernel"}) visit(name, tally.places.at(place++));
  visit("compared", tally.compared);
  visit("on_same_page", tally.on_same_page);
  visit("in_thunks", tally.in_thunks);
  visit("late", tally.late);
}

void each_field(Is<model::Profile> auto& profile, const auto& visit) {
  each_field(profile.outcome, visit);
  visit("null_calls", profile.null_calls);
  visit("datagrams", profile.datagrams);
  visit("has_symbols", profile.has_symbols);
  visit(sees_indirect_calls_key, profile.sees_indirect_calls);
  visit("thunk_trials", profile.thunk_trials);
  visit("earlier", profile.earlier);
  visit("cpus_sampled", profile.cpus_sampled);
  visit("cpus_online", profile.cpus_online);
  visit("samples", profile.samples);
  visit("lost_samples", profile.lost);
  visit("throttles", profile.throttles);
  visit("cpu_seconds", profile.cpu_spent);
}

void each_field(Is<model::Activity> auto& activity, const auto& visit) {
  visit("elapsed_seconds", activity.elapsed);
  visit("capacity_seconds", activity.capacity);
  visit("busy_seconds", activity.busy);
  visit("system_seconds", activity.system);
  visit("guest_seconds", activity.guest);
  visit("events", activity.events);
  visit("undercounted", activity.undercounted);
  visit("services", activity.samples.services);
  visit("restricted_services", activity.samples.restricted);
  visit("sampled_seconds", activity.samples.time);
  visit("partly_sampled", activity.partly_sampled);
}

void each_field(Is<DiagnosisFile> auto& file, const auto& visit) {
  visit("version", file.version);
  visit("commit", file.commit);
  visit("collectors", file.diagnosis.collectors);
  visit("files", file.kernel_files);
  visit("timings", file.diagnosis.timings);
  visit("profiler", file.diagnosis.profile);
  visit("activity", file.diagnosis.activity);
  visit("references", file.diagnosis.references);
  visit("own_floors", file.diagnosis.own_floors);
}

template <typename Value>
concept IsOptional = std::same_as<Value, std::optional<typename Value::value_type>>;
template <typename Value>
concept IsMap = requires {
  typename Value::mapped_type;
};
template <typename Value>
concept IsPlain = std::is_arithmetic_v<Value> || std::same_as<Value, std::string>;

template <typename Value>
Json encoded(const Value& value) {
  if constexpr (IsPlain<Value>) {
    return value;
  } else if constexpr (std::is_enum_v<Value>) {
    return base::name_of(value);
  } else if constexpr (std::same_as<Value, base::Seconds>) {
    return value.count();
  } else if constexpr (std::same_as<Value, model::Reference>) {
    return Json::parse(to_reference_file(value));
  } else if constexpr (IsOptional<Value>) {
    return value ? encoded(*value) : Json();
  } else if constexpr (IsMap<Value>) {
    auto object = Json::object();
    for (const auto& [key, one] : value) object[base::name_of(key)] = encoded(one);
    return object;
  } else if constexpr (std::ranges::range<Value>) {
    auto list = Json::array();
    for (const auto& one : value) list.push_back(encoded(one));
    return list;
  } else {
    auto object = Json::object();
    each_field(value, [&](const std::string& name, const auto& one) { object[name] = encoded(one); });
    return object;
  }
}

void require_form(bool holds, const std::string& name, std::string_view form) {
  if (!holds) throw base::ParseError{fmt::format("\"{}\" must be {}", name, form)};
}

template <typename Number>
Number amount_in(const formats::JsonInput& json, const std::string& name) {
  require_form(json.is_number() && json >= 0 && json <= largest_amount, name, "a number from 0 to 1e15");
  return json >= smallest_amount ? json.get<Number>() : Number{};
}

// What holds in every measurement, and the model divides by or takes the logarithm of.
void require_possible(const auto& /*part*/, const std::string& /*name*/) {}

void require_possible(const model::ThunkTrial& trial, const std::string& name) {
  const auto& [value, low, high] = trial.loss;
  require_form(low <= value && value <= high && high <= 1, "loss", R"(a share between its "low" and its "high")");
  require_form(trial.in_thunk <= trial.samples, name, R"(a trial with no more "in_thunk" than "samples")");
}

void require_possible(const model::Timing& timing, const std::string& /*name*/) {
  require_form(timing.cycle != base::Seconds{}, "cycle_seconds", "above 0");
  require_form(timing.quiet_cycle != base::Seconds{}, "quiet_cycle_seconds", "above 0");
}

void require_possible(const model::Timings& timings, const std::string& /*name*/) {
  const auto calls = timings.probes.find(model::probe::syscall);
  if (calls == timings.probes.end()) return;
  for (const auto& timing : calls->second.by_core_type)
    require_form(timing.typical > base::Seconds{}, "seconds", "above 0 for a system call");
}

void require_possible(const model::Activity& activity, const std::string& /*name*/) {
  require_form(activity.samples.time > base::Seconds{} || activity.samples.total().count() == 0, "sampled_seconds",
               "above 0 where there are samples");
}

// Throws unless the field is there, or is one that older files lack.
bool has_field(const formats::JsonInput& json, const std::string& key) {
  if (json.contains(key) || key == sees_indirect_calls_key) return json.contains(key);
  throw base::ParseError{fmt::format("\"{}\" is missing", key)};
}

// `name` is that of the nearest field around it, for errors.
template <typename Value>
Value decoded(const formats::JsonInput& json, const std::string& name) {
  Value value{};
  if constexpr (std::same_as<Value, bool>) {
    require_form(json.is_boolean(), name, "true or false");
    json.get_to(value);
  } else if constexpr (std::same_as<Value, std::string>) {
    require_form(json.is_string(), name, "text");
    json.get_to(value);
    if (name != "files") value = base::to_printable(value);  // the collectors do that for a file's text
  } else if constexpr (IsPlain<Value>) {
    value = amount_in<Value>(json, name);
  } else if constexpr (std::is_enum_v<Value>) {
    const auto known = base::named<Value>(decoded<std::string>(json, name));
    if (!known) throw base::ParseError{fmt::format("\"{}\" has a word that this version does not know", name)};
    value = *known;
  } else if constexpr (std::same_as<Value, base::Seconds>) {
    value = base::Seconds{decoded<double>(json, name)};
  } else if constexpr (std::same_as<Value, model::Reference>) {
    value = parse_reference(json.dump());
    value.is_own = name == "own_floors";
  } else if constexpr (IsOptional<Value>) {
    if (!json.is_null()) value = decoded<typename Value::value_type>(json, name);
  } else if constexpr (IsMap<Value>) {
    require_form(json.is_object(), name, "an object");
    for (const auto& [key, one] : json.items())
      value[decoded<typename Value::key_type>(key, name)] = decoded<typename Value::mapped_type>(one, name);
  } else if constexpr (std::ranges::range<Value>) {
    require_form(json.is_array(), name, "a list");
    for (const auto& one : json) value.insert(value.end(), decoded<typename Value::value_type>(one, name));
  } else {
    require_form(json.is_object(), name, "an object");
    each_field(value, [&]<typename Field>(const std::string& key, Field& one) {
      if (has_field(json, key)) one = decoded<Field>(json.at(key), key);
    });
    require_possible(value, name);
  }
  return value;
}

}  // namespace

std::string to_diagnosis_file(const DiagnosisFile& file) {
  Json document{{diagnosis_key, diagnosis_version}};
  document.update(encoded(file));
  return to_text(document);
}

bool is_diagnosis(const formats::JsonInput& document) { return document.contains(diagnosis_key); }

DiagnosisFile diagnosis_in(const formats::JsonInput& document) {
  formats::require_format(document, diagnosis_key, diagnosis_version, "diagnose");
  return decoded<DiagnosisFile>(document, diagnosis_key);
}

}  // namespace exporter
