#include "exporter/commands/watching.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>

#include "exporter/files/reference_file.hpp"
#include "exporter/history/store.hpp"
#include "exporter/sampler.hpp"
#include "os/command.hpp"
#include "os/privileges.hpp"

namespace exporter {
namespace {

constexpr double looking_budget = 0.002;  // with the samples, under 1% of even one CPU
constexpr std::chrono::seconds sample_every{15};
constexpr double fsyncs_in_a_check = 15;
constexpr double least_share_sampled = 0.8;
constexpr base::Seconds sampling_slack{0.1};

// The kernel's account of the command takes the place of the host's. Only interrupts are not counted by process.
void narrow_to_command(model::Activity& activity, const os::ResourceUsage& usage) {
  activity.is_command = true;
  activity.system = usage.system;
  activity.busy = usage.user + usage.system;
  activity.events[model::Event::context_switch] = static_cast<double>(usage.context_switches);
  activity.events[model::Event::page_fault] = static_cast<double>(usage.page_faults);

  if (usage.lacks_running) {
    spdlog::warn("the command left processes running that cannot be read, so its CPU time may be too low");
    activity.undercounted.insert({model::Event::context_switch, model::Event::page_fault});
  }

  const auto& samples = activity.samples;
  // As when the record of a new process was lost, and all its descendants with it.
  if (samples.time < least_share_sampled * activity.busy) activity.partly_sampled = true;
  // The kernel keeps no account of a child whose parent ignores SIGCHLD.
  if (activity.busy + sampling_slack < least_share_sampled * samples.time) {
    activity.busy = samples.time;
    activity.system = samples.time * samples.total().in_kernel() / samples.total().count();
    activity.undercounted.insert({model::Event::context_switch, model::Event::page_fault});
  }
  activity.guest = std::min(activity.guest, activity.busy - activity.system);  // they may be this command's
}

void prepare_single_look(Settings& settings) {
  settings.probe_budget = looking_budget;
  settings.tracking.origin = model::Origin::counter_start;
  // These would describe a process about to end, and clash with node_exporter's own in a textfile.
  settings.collectors_off.insert("process");
}

}  // namespace

model::Snapshot watch_host(Settings settings) {
  prepare_single_look(settings);
  settings.tracking.shortest_work_window = base::Seconds{1};
  if (settings.duration == base::Seconds{}) {
    settings.switch_probes_off();
  } else {
    settings.tracking.own_floors = own_floors(settings.storage);
  }
  auto plan = looking_pace;
  plan.fsync_every =
      std::max(plan.fsync_every, std::min(settings.duration / fsyncs_in_a_check, serving_plan.fsync_every));

  Sampler sampler{settings, plan, fork_profiler(settings, plan)};
  auto snapshot = sampler.sample_now();
  if (settings.format == Format::reference) {
    require_unmitigated(snapshot);
    spdlog::info("timing the probes for {:.0f} s", settings.duration.count());
  }
  for (auto left = settings.duration; left > base::Seconds{}; left -= sample_every) {
    std::this_thread::sleep_for(std::min<base::Seconds>(left, sample_every));
    snapshot = sampler.sample_now();
  }
  return snapshot;
}

std::pair<model::Snapshot, render::Run> watch_command(Settings settings, const std::function<void()>& prepare) {
  prepare_single_look(settings);
  settings.tracking.overhead_window = base::Seconds{std::numeric_limits<double>::infinity()};
  settings.collection.targets.clear();
  settings.tracking.own_floors = own_floors(settings.storage);
  auto plan = looking_pace;
  plan.fsync_every = serving_plan.fsync_every;

  auto profiler = fork_profiler(settings, plan);
  os::become_invoking_user();
  const os::Command command{settings.command_line};
  prepare();

  Sampler sampler{settings, plan, std::move(profiler), {.command = command.id(), .only_command = !settings.whole_host}};
  sampler.sample_now();
  const auto start = std::chrono::steady_clock::now();
  command.start();
  auto ending = command.wait(sample_every);
  for (; !ending; ending = command.wait(sample_every)) sampler.sample_now();
  const base::Seconds wall = std::chrono::steady_clock::now() - start;

  auto snapshot = sampler.sample_now();
  if (!settings.whole_host) {
    narrow_to_command(snapshot.workload.activity, ending->usage);
    model::assess_workload(snapshot);
  }
  const auto& activity = snapshot.workload.activity;
  const bool knows_cpu = activity.is_command || activity.elapsed > base::Seconds{};
  const render::Run run{wall, knows_cpu ? std::optional{activity.busy} : std::nullopt, ending->status,
                        settings.whole_host};
  return {std::move(snapshot), run};
}

}  // namespace exporter
