#include "model/tracker.hpp"

#include <algorithm>
#include <utility>

#include "model/mitigations/host_mechanisms.hpp"

namespace model {
namespace {

constexpr Seconds stale_timing{600};
constexpr double overhead_windows_for_functions = 5;  // Each function gets few of the samples.

void drop_stale(Timings& timings, Instant now) {
  for (auto& [name, probe] : timings.probes) {
    std::erase_if(probe.by_core_type, [&](const Timing& timing) { return now - timing.measured_at > stale_timing; });
  }
}

}  // namespace

Snapshot state_in(Readings readings) {
  Snapshot snapshot{.vulnerabilities = std::move(readings.vulnerabilities),
                    .processor = std::move(readings.processor),
                    .kernel = std::move(readings.kernel)};
  if (snapshot.vulnerabilities) {
    snapshot.mechanisms =
        settle_mechanisms(*snapshot.vulnerabilities, MechanismClues::from(snapshot.processor, snapshot.kernel));
    snapshot.defences = defences_in(*snapshot.vulnerabilities, *snapshot.mechanisms);
  }
  return snapshot;
}

Tracker::Tracker(const Settings& settings)
    : settings_{settings},
      cpu_{settings.origin},
      disks_{settings.origin},
      sources_{settings.origin, settings.shortest_work_window, settings.most_named_databases},
      activity_{settings.overhead_window},
      kernel_{overhead_windows_for_functions * settings.overhead_window} {}

Snapshot Tracker::advance(Readings readings, std::optional<Timings> timings, Instant now,
                          std::optional<Profile> profile) {
  auto snapshot = state_in({.vulnerabilities = std::move(readings.vulnerabilities),
                            .processor = std::move(readings.processor),
                            .kernel = std::move(readings.kernel)});
  snapshot.taken_at = now;
  snapshot.collectors = std::move(readings.collectors);
  snapshot.timings = std::move(timings);
  snapshot.profile = std::move(profile);
  snapshot.process = readings.process;
  snapshot.is_history_off = settings_.is_history_off;
  snapshot.history = history_;
  snapshot.history_summary = history_summary_;
  snapshot.replica_losses = settings_.replica_losses;
  snapshot.reboots = reboots_.of(snapshot);

  if (readings.cpu) snapshot.cpu = cpu_.advance(*readings.cpu, now);
  snapshot.events = cpu_.advance(readings.events, now);
  if (readings.disks) snapshot.disks = disks_.advance(std::move(*readings.disks), now);
  sources_.advance(readings, snapshot);

  if (snapshot.timings) drop_stale(*snapshot.timings, now);
  price(snapshot);
  follow_workload(snapshot);
  if (const auto last_at = std::exchange(last_at_, now); snapshot.profile)
    follow_kernel(snapshot, now - last_at.value_or(now));
  return snapshot;
}

void Tracker::remember(base::Outcome history, HistorySummary summary) {
  history_ = std::move(history);
  settings_.own_floors = std::exchange(summary.floors, {});
  history_summary_ = std::move(summary);
}

void Tracker::price(Snapshot& snapshot) const {
  if (!snapshot.timings || !snapshot.processor) return;
  const auto held_against = [&](const Reference* floor) {
    return Baseline{*snapshot.processor, snapshot.defences, *snapshot.timings, floor, snapshot.kernel};
  };
  const auto* reference = reference_for(settings_.references, *snapshot.processor, snapshot.kernel);
  const auto* own = reference_for(settings_.own_floors, *snapshot.processor, snapshot.kernel);
  if (own != nullptr && held_against(own).reference != nullptr) reference = own;
  const auto baseline = held_against(reference);
  snapshot.probe_costs = probe_costs(*snapshot.timings, baseline);

  auto& workload = snapshot.workload;
  workload.prices = prices_of(*snapshot.timings, snapshot.probe_costs, baseline);
  if (reference == nullptr && !settings_.references.empty())
    workload.reference_problem = "those given are for other CPUs";
  if (reference != baseline.reference) workload.reference_problem = "the one given is slower than this mitigated host";
  // Until the probe has a timing, nothing has a price, and a list of everything would only mislead.
  if (snapshot.defences && snapshot.timings->fastest(probe::syscall) != nullptr) {
    workload.unpriced = unpriced_in(*snapshot.defences, workload.prices);
  }
}

void Tracker::follow_workload(Snapshot& snapshot) {
  Activity step;
  if (snapshot.cpu) {
    const auto probe_cpu = snapshot.timings ? snapshot.timings->cpu_spent : Seconds{};
    step = activity_.advance({snapshot.taken_at, *snapshot.cpu, snapshot.events, probe_cpu}, snapshot.profile);
  } else {
    activity_.reset();
  }
  sources_.follow_servers(step, snapshot);
  snapshot.workload.activity = activity_.whole();
  if (snapshot.profile) snapshot.profile->earlier = activity_.earlier();
  assess_workload(snapshot);

  // Only a running exporter keeps totals. A single look, as by `check`, has no earlier sample to count from.
  if (snapshot.workload.overhead && settings_.origin == Origin::zero) {
    overhead_seconds_.try_emplace(unsplit);
    for (const auto& [name, ratio] : snapshot.workload.overhead->by_mechanism) {
      overhead_seconds_[name] += ratio * step.busy.count();
    }
    all_overhead_seconds_ =
        all_overhead_seconds_.value_or(Estimate{}) + snapshot.workload.overhead->ratio * step.busy.count();
  }
  snapshot.all_overhead_seconds = all_overhead_seconds_;
  snapshot.overhead_seconds = overhead_seconds_;
}

void Tracker::follow_kernel(Snapshot& snapshot, Seconds elapsed) {
  auto step = std::exchange(snapshot.profile->kernel, {});
  if (elapsed == Seconds{}) return;  // These samples are from before we began to watch.
  step.span = elapsed;
  snapshot.kernel_time = kernel_.advance(step);
  if (!snapshot.profile->coverage()) snapshot.kernel_time.reset();
  if (settings_.is_history_off || settings_.origin != Origin::zero) return;

  if (const auto& overhead = snapshot.workload.overhead) {
    step.priced = step.busy;
    for (const auto& [name, ratio] : overhead->by_mechanism) {
      if (ratio > 0) step.mitigations[name] = overhead->ratio * (step.busy * ratio / overhead->ratio.value);
    }
  }
  (unrecorded_ += step).bound();
}

}  // namespace model
