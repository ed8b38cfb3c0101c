#include "model/comparison/report.hpp"

#include <algorithm>

namespace model {

namespace {

// A side of the patch that has no data yet does not affect which load is chosen.
std::optional<Load> load_of(const Evidence& evidence, const CompareSettings& settings) {
  Intervals sides;
  for (const auto& span : {evidence.windows.before, evidence.windows.since}) {
    Blend side;
    for (const auto& interval : evidence.intervals) {
      if (span.contains(interval.start)) side.add(interval);
    }
    if (auto mean = side.result(); mean.length > Seconds{}) sides.push_back(std::move(mean));
  }
  return choose_load(sides, settings.load);
}

// Describes the input by the history's own names, for a source that has not given any.
Input input_of_history(const Interval& mean, const std::optional<Load>& load) {
  Input input{.ignored = loads_in(mean)};
  for (const auto series : workload_signals) {
    if (mean[series]) input.used[std::string{signal_name(series)}] = {std::string{base::name_of(series)}};
  }
  if (!load) return input;
  const auto name = load->source + "/" + std::string{base::name_of(load->unit)};
  input.used["tps"] = {name};
  std::erase(input.ignored, name);
  for (const auto* signal : {"system", "cpu"}) {
    if (load->has_server_cpu) input.used[signal].push_back(load->source + "/" + signal);
  }
  return input;
}

Comparison compare_by_load(Evidence& evidence, const CompareSettings& settings) {
  const auto load = load_of(evidence, settings);
  if (evidence.input.used.empty()) {
    auto gaps = std::move(evidence.input.gaps);
    evidence.input = input_of_history(blend_of(evidence.intervals), load);
    evidence.input.gaps = std::move(gaps);
  }
  if (load) {
    for (auto& interval : evidence.intervals) take_load(interval, *load);
  }
  auto comparison = compare(evidence.intervals, evidence.windows, evidence.latest, settings);
  comparison.load = load;
  if (evidence.input.is_partial()) {
    comparison.verdict = unless_reassuring(comparison.verdict);
    for (auto& signal : comparison.signals) signal.verdict = unless_reassuring(signal.verdict);
  }
  return comparison;
}

}  // namespace

Report::Report(Evidence evidence, CompareSettings chosen)
    : settings{std::move(chosen)},
      comparison{compare_by_load(evidence, settings)},
      changes{std::move(evidence.changes)},
      input{std::move(evidence.input)},
      has_other_mechanisms{evidence.has_other_mechanisms},
      bin{std::max(settings.bin(), (comparison.after.to - evidence.windows.before.from) / most_bins)} {
  for (const auto& span : {evidence.windows.before, evidence.windows.since}) {
    std::ranges::copy(Period{evidence.intervals, span, bin}.bins, std::back_inserter(bins));
  }
}

}  // namespace model
