#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "collectors/collection.hpp"
#include "exporter/decision_log.hpp"
#include "exporter/log.hpp"
#include "exporter/settings.hpp"
#include "model/tracker.hpp"
#include "probes/background.hpp"
#include "probes/profiler/profiler.hpp"

namespace exporter {

// How hard a command may look at the host.
struct SamplingPlan {
  base::Seconds deadline{};  // how long one sample waits for servers
  std::size_t first_rounds = 0;
  base::Seconds fsync_every{};
  probes::ProfilerSettings profiler;
};

// The odd rates keep the samples out of step with the timer tick and other periodic work. In a virtual machine each
// sample takes tens of microseconds from the work it interrupts, so a small host does not get the whole host's rate.
// At that rate a lightly loaded server has a steady figure only after a quarter of an hour, so the start is denser.
inline constexpr SamplingPlan serving_plan{
    .deadline = base::Seconds{1},
    .first_rounds = probes::Rounds::fewest_to_publish,
    .fsync_every = base::Seconds{30},
    .profiler = {
        .most_per_second = 97.3, .most_per_cpu_second = 19.3, .read_every = base::Seconds{5}, .density_at_start = 7}};
// No scrape is waiting, and a server's first answer includes logging in. At the 50 µs that a sample has been seen to
// take, this rate slows a busy CPU by under 1%.
inline constexpr SamplingPlan looking_pace{.deadline = base::Seconds{3},
                                           .first_rounds = 20,
                                           .fsync_every = base::Seconds{0.2},
                                           .profiler = {.most_per_second = 7993,
                                                        .most_per_cpu_second = 149,
                                                        .read_every = base::Seconds{0.1},
                                                        .with_forks = true,
                                                        .calibrates_at_once = true}};

// Its CPU, kernel and mitigations alone. It starts no thread and asks no server.
model::Snapshot state_of_host(const Settings& settings);

// The first thing that a command does, while it still has its privileges. Nothing with the profiler off.
std::unique_ptr<probes::Profiler> fork_profiler(const Settings& settings, const SamplingPlan& plan);

// The only way to read the machine. Safe to call from any thread.
class Sampler {
 public:
  // Gives up every capability, forks the probes' helper, and starts the threads, so there must be none yet.
  Sampler(const Settings& settings, const SamplingPlan& plan, std::unique_ptr<probes::Profiler> profiler,
          probes::Profiler::Scope scope = {});

  // Reuses the last result if it is younger than `max_age`, so that many scrapers cost no more than one.
  std::shared_ptr<const model::Snapshot> sample(base::Seconds max_age);

  // Has the profiler's samples up to this moment, and so may wait for it.
  model::Snapshot sample_now();

  // What the history shows, for later samples to carry.
  void remember(base::Outcome history, model::HistorySummary summary);

  // Where the kernel was found since the last call.
  model::KernelProfile take_unrecorded();

  void use_references(std::vector<model::Reference> references);
  // For later samples to carry. It never waits for a sample.
  void note_reload(model::Config config, base::Outcome outcome);

 private:
  base::Seconds deadline_;
  std::mutex mutex_;
  model::Tracker tracker_;  // Its replicas are read from the program's file, which may take root's capabilities.
  std::unique_ptr<os::Helper> switch_partner_;
  std::unique_ptr<probes::Profiler> profiler_;
  collectors::Collection collection_;
  std::optional<probes::Background> probes_;
  HealthLog health_log_;
  DecisionLog decision_log_;
  std::shared_ptr<const model::Snapshot> last_;
  base::Instant last_finished_;
  std::mutex reloads_mutex_;
  std::map<model::Config, base::Outcome> reloads_;
};

}  // namespace exporter
