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

// The causes are shares of the host's CPU time, whereas the verdict may rest on one server's.
std::optional<Change> change_of_whole_host(Evidence& evidence, const Report& report) {
  if (!report.comparison.is_by_server_cpu) return report.comparison.signal(Series::cpu).change;
  for (auto& interval : evidence.intervals) {
    for (const auto series : {Series::server_cpu, Series::server_system}) interval.set(series, std::nullopt);
  }
  return compare(evidence.intervals, evidence.windows, evidence.latest, report.settings).signal(Series::cpu).change;
}

void explain(Report& report, Evidence& evidence) {
  const auto& comparison = report.comparison;
  auto& causes = report.causes.emplace(
      find_causes(evidence.intervals, evidence.windows.before, comparison.after, evidence.level_change.value()));
  // While the host settles, only the later half of the time since the patch is compared.
  if (causes.wait && comparison.has<cause::Settling>()) *causes.wait *= 2;
  if (!comparison.is_provisional) causes.wait.reset();

  // With no count of work, a change in CPU time may be one in traffic.
  if (causes.why_unknown || comparison.unused_count() != nullptr) return;
  const auto cpu = change_of_whole_host(evidence, report);
  if (!cpu || cpu->width() > widest_telling_range) return;
  const bool null_call_is_unchanged = std::ranges::any_of(comparison.signals, [](const Signal& signal) {
    return signal.name() == probe::syscall && signal.verdict == Verdict::unchanged;
  });
  report.account = account_of(causes, *cpu, null_call_is_unchanged);
}

}  // namespace

Report::Report(Evidence evidence, CompareSettings chosen)
    : settings{std::move(chosen)},
      comparison{compare_by_load(evidence, settings)},
      changes{std::move(evidence.changes)},
      input{std::move(evidence.input)},
      bin{std::max(settings.bin(), (comparison.after.to - evidence.windows.before.from) / most_bins)} {
  for (const auto& span : {evidence.windows.before, evidence.windows.since}) {
    std::ranges::copy(Period{evidence.intervals, span, bin}.bins, std::back_inserter(bins));
  }
  if (evidence.level_change) explain(*this, evidence);
}

}  // namespace model
