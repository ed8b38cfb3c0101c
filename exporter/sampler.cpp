#include "exporter/sampler.hpp"

#include <spdlog/spdlog.h>

#include "base/attempt.hpp"
#include "exporter/version.hpp"
#include "model/prices/probe_meanings.hpp"
#include "os/file_copies.hpp"
#include "os/privileges.hpp"
#include "probes/operations/operations.hpp"
#include "probes/replicas/trials.hpp"

namespace exporter {
namespace {

std::unique_ptr<os::Helper> drop_privileges_and_fork_partner(const Settings& settings) {
  os::drop_capabilities();
  std::unique_ptr<os::Helper> partner;
  if (!settings.probes_off.contains(model::probe::context_switch)) {
    const auto outcome = base::attempt([&] { partner = probes::start_switch_partner(); });
    if (!partner) spdlog::warn("the context_switch probe's helper process cannot be started: {}", outcome.cause);
  }
  return partner;
}

// Root may be able to read the program's file only until it gives up its capabilities, so this comes before.
std::shared_ptr<probes::MovableTrees> replica_for(const model::ThunksInUse& thunks) {
  std::shared_ptr<probes::MovableTrees> replica;
  if (!thunks.any()) return replica;
  const auto outcome = base::attempt([&] { replica = std::make_shared<probes::MovableTrees>(); });
  if (!replica) spdlog::warn("thunks cannot be timed on this CPU, so they keep published prices: {}", outcome.cause);
  return replica;
}

// Only a forecast has a use for the replicas of thunks that are not on, and the status page shows one.
model::Tracker::Settings tracking_with_replicas(const Settings& settings) {
  auto tracking = settings.tracking;
  const bool forecasts = settings.command == Command::forecast || settings.command == Command::serve;
  if (forecasts && !settings.probes_off.contains(model::probe::safe_ret)) {
    const auto outcome = base::attempt([&] { tracking.replica_losses = probes::time_all_thunks(); });
    if (outcome.health == base::Health::failed)
      spdlog::warn("forecasts lack this CPU's own timings of the thunks: {}", outcome.cause);
  }
  return tracking;
}

model::Readings read_and_log_files(collectors::Collection& collection, base::Seconds deadline) {
  if (!spdlog::should_log(spdlog::level::debug)) return collection.read(deadline);
  spdlog::debug("this is version {}, at commit {}", version(), commit().value_or("unknown"));
  os::FileTexts files;
  const os::FileCopies copies{os::FileCopies::Use::take, files};
  auto readings = collection.read(deadline);
  for (const auto& [path, text] : files) {
    if (!text.empty()) spdlog::debug("read {} bytes of {}", text.size(), base::to_printable(path));
  }
  return readings;
}

std::set<int> roots_of_servers(const model::Snapshot& snapshot) {
  std::set<int> roots;
  for (const auto& [source, work] : snapshot.work) {
    if (work.cpu && work.cpu->root != 0) roots.insert(work.cpu->root);
  }
  return roots;
}

}  // namespace

model::Snapshot state_of_host(const Settings& settings) {
  collectors::Collection collection{{settings.collection.procfs, settings.collection.sysfs}, settings.collectors_off};
  return model::state_in(collection.read({}));
}

std::unique_ptr<probes::Profiler> fork_profiler(const Settings& settings, const SamplingPlan& plan) {
  if (!settings.profiler) return nullptr;
  auto chosen = plan.profiler;
  if (const auto frequency = settings.profiler_frequency) {
    // Reading more often keeps the buffers at their usual size.
    const double times = *frequency / chosen.most_per_cpu_second;
    chosen.most_per_cpu_second *= times;
    chosen.most_per_second *= times;
    chosen.density_at_start = 1;
    chosen.read_every = std::clamp(chosen.read_every / times, looking_pace.profiler.read_every, chosen.read_every);
  }
  chosen.thunks = state_of_host(settings).defences.value_or(model::Defences{}).thunks;
  return std::make_unique<probes::Profiler>(chosen, replica_for(chosen.thunks), settings.collection.procfs,
                                            settings.collection.sysfs, settings.collection.container_logs);
}

Sampler::Sampler(const Settings& settings, const SamplingPlan& plan, std::unique_ptr<probes::Profiler> profiler,
                 probes::Profiler::Scope scope)
    : deadline_{plan.deadline},
      tracker_{tracking_with_replicas(settings)},
      switch_partner_{drop_privileges_and_fork_partner(settings)},
      profiler_{std::move(profiler)},
      collection_{settings.collection, settings.collectors_off} {
  if (profiler_) {
    scope.other_helper = switch_partner_.get();
    profiler_->start(scope);
    if (plan.profiler.calibrates_at_once) profiler_->catch_up();  // Its calibration would disturb the probes.
  }
  auto chosen = probes::all({settings.fsync_folder, plan.fsync_every, switch_partner_.get()});
  std::erase_if(chosen, [&](const probes::Entry& probe) { return settings.probes_off.contains(probe.name); });
  const auto defences = state_of_host(settings).defences;
  for (auto& probe : chosen) {
    if (auto* batched = std::get_if<probes::Batched>(&probe.how))
      batched->is_rare = model::probe::is_for_forecasts_only(probe.name, defences);
  }
  if (!chosen.empty()) {
    probes_.emplace(probes::Runner{chosen, settings.probe_budget, probes::this_machine(settings.collection.sysfs)},
                    plan.first_rounds);
  }
}

std::shared_ptr<const model::Snapshot> Sampler::sample(base::Seconds max_age) {
  const std::lock_guard lock{mutex_};
  const base::Instant now = std::chrono::steady_clock::now();
  // Age counts from the end, so those who queued behind a slow sample share it and do not each wait again.
  if (last_ && now - last_finished_ < max_age) return last_;

  auto timings = probes_ ? std::optional{probes_->timings()} : std::nullopt;
  auto profile = profiler_ ? std::optional{profiler_->take()} : std::nullopt;
  auto snapshot = tracker_.advance(last_ ? collection_.read(deadline_) : read_and_log_files(collection_, deadline_),
                                   std::move(timings), now, std::move(profile));
  if (profiler_) profiler_->watch(roots_of_servers(snapshot));
  {
    const std::lock_guard reloads_lock{reloads_mutex_};
    snapshot.reloads = reloads_;
  }
  last_ = std::make_shared<const model::Snapshot>(std::move(snapshot));
  last_finished_ = std::chrono::steady_clock::now();
  health_log_.observe(*last_);
  decision_log_.observe(*last_);
  return last_;
}

void Sampler::remember(base::Outcome history, model::HistorySummary summary) {
  const std::lock_guard lock{mutex_};
  if (last_) {
    auto updated = *last_;
    std::tie(updated.history, updated.history_summary) = std::tie(history, summary);
    last_ = std::make_shared<const model::Snapshot>(std::move(updated));
    health_log_.observe(*last_);
  }
  tracker_.remember(std::move(history), std::move(summary));
}

model::KernelProfile Sampler::take_unrecorded() {
  const std::lock_guard lock{mutex_};
  return tracker_.take_unrecorded();
}

void Sampler::use_references(std::vector<model::Reference> references) {
  const std::lock_guard lock{mutex_};
  tracker_.use_references(std::move(references));
}

void Sampler::note_reload(model::Config config, base::Outcome outcome) {
  const std::lock_guard lock{reloads_mutex_};
  reloads_[config] = std::move(outcome);
}

model::Snapshot Sampler::sample_now() {
  if (profiler_) profiler_->catch_up();
  return *sample({});
}

}  // namespace exporter
