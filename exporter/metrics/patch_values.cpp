#include "exporter/metrics/patch_values.hpp"

#include "formats/dates.hpp"

namespace exporter::values {
namespace {

const model::Comparison* last_patch_in(const model::Snapshot& snapshot) {
  return snapshot.history_summary && snapshot.history_summary->last_patch
             ? &snapshot.history_summary->last_patch->comparison
             : nullptr;
}

template <typename Value>
Samples each_signal(const model::Snapshot& snapshot, const Value& value) {
  Samples samples;
  if (const auto* patch = last_patch_in(snapshot)) {
    for (const auto& signal : patch->signals)
      samples.push_back({std::invoke(value, signal), {std::string{signal.name()}}});
  }
  return samples;
}

}  // namespace

Samples epoch(const model::Snapshot& snapshot) {
  const auto level = snapshot.history_summary
                         ? snapshot.history_summary->level
                         : model::patch_level_of(snapshot.kernel, snapshot.processor, std::nullopt);
  if (level.facts.empty()) return {};
  const auto fact = [&](const char* name) { return level[name].value_or(""); };
  return {{1, {fact(model::fact::kernel), fact(model::fact::microcode), fact(model::fact::cpu_model)}}};
}

Samples epoch_start(const model::Snapshot& snapshot) {
  if (!snapshot.history_summary || !snapshot.history_summary->since) return {};
  return {{std::floor(snapshot.history_summary->since->time_since_epoch().count())}};
}

Samples patch_details(const model::Snapshot& snapshot) {
  return last_patch_in(snapshot) != nullptr ? one_each(snapshot.history_summary->last_patch->changes) : Samples{};
}

Samples patch_load(const model::Snapshot& snapshot) {
  const auto* patch = last_patch_in(snapshot);
  if (patch == nullptr || !patch->load) return {};
  const auto& load = *patch->load;
  return {{1,
           {model::kind_of(load.source), model::server_of(load.source), std::string{base::name_of(load.unit)},
            patch->is_by_server_cpu ? "server" : "host"}}};
}

Pick of_last_patch(std::optional<double> (*value)(const model::Comparison&)) {
  return [value](const model::Snapshot& snapshot) {
    const auto* patch = last_patch_in(snapshot);
    return patch != nullptr ? Samples{{value(*patch)}} : Samples{};
  };
}

Pick change(double model::Change::*end) {
  return [end](const model::Snapshot& snapshot) {
    return each_signal(snapshot, [&](const model::Signal& signal) {
      return signal.change ? std::optional{*signal.change.*end} : std::nullopt;
    });
  };
}

Samples raw_changes(const model::Snapshot& snapshot) { return each_signal(snapshot, &model::Signal::raw_change); }

Samples averages(const model::Snapshot& snapshot) {
  Samples samples;
  for (const auto& [window, mean] :
       {std::pair{"before", &model::Signal::before}, std::pair{"after", &model::Signal::after}}) {
    for (auto& sample : each_signal(snapshot, mean))
      samples.emplace_back(std::move(sample)).labels.emplace_back(window);
  }
  return samples;
}

Samples verdicts(const model::Snapshot& snapshot) {
  const auto* patch = last_patch_in(snapshot);
  if (patch == nullptr) return {};
  Samples samples;
  const auto add = [&](std::string_view signal, model::Verdict given) {
    for (const auto verdict : base::all_of<model::Verdict>()) {
      samples.push_back({verdict == given, {std::string{signal}, std::string{base::name_of(verdict)}}});
    }
  };
  add("overall", patch->verdict);
  for (const auto& signal : patch->signals) {
    if (signal.was_measured()) add(signal.name(), signal.verdict);
  }
  return samples;
}

Samples confounders(const model::Snapshot& snapshot) {
  Samples samples;
  if (const auto* patch = last_patch_in(snapshot)) {
    for (const auto& one : patch->confounders) samples.push_back({1, {std::string{one.name()}}});
  }
  return samples;
}

Samples costs_at_equal_load(const model::Snapshot& snapshot) {
  Samples samples;
  if (!snapshot.history_summary) return samples;
  for (const auto& cost : snapshot.history_summary->recent_costs)
    samples.push_back({cost.now, {std::string{model::signal_name(cost.series)}}});
  return samples;
}

Samples cost_steps(const model::Snapshot& snapshot) {
  Samples samples;
  if (!snapshot.history_summary) return samples;
  for (const auto& cost : snapshot.history_summary->recent_costs) {
    for (const auto& step : cost.steps) {
      const auto add = [&](std::string_view signal, double change) {
        samples.push_back({change,
                           {std::string{signal}, formats::to_rfc3339(step.day), step.is_patch ? "true" : "false",
                            step.is_steady ? "true" : "false"}});
      };
      add(model::signal_name(cost.series), step.change);
      if (step.plain_change) add("plain_cpu", *step.plain_change);
    }
  }
  return samples;
}

}  // namespace exporter::values
