#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/names.hpp"
#include "model/advice/advice.hpp"
#include "model/counters/cpu_load.hpp"
#include "model/counters/disk_load.hpp"
#include "model/forecast/replica_losses.hpp"
#include "model/forecast/saving.hpp"
#include "model/forecast/usual_reboots.hpp"
#include "model/history/summary.hpp"
#include "model/kernel_time/breakdown.hpp"
#include "model/overhead/workload.hpp"
#include "model/prices/probe_cost.hpp"
#include "model/prices/timings.hpp"
#include "model/readings.hpp"
#include "model/work/work.hpp"

namespace model {

// The files of settings that are read again while serving.
enum class Config { web, reference };
constexpr auto names_of(Config /*tag*/) {
  using enum Config;
  return std::to_array<base::Named<Config>>({{web, "web"}, {reference, "reference"}});
}

// All that is known at one moment. Whatever could not be read is absent.
struct Snapshot {
  Instant taken_at;
  std::map<std::string, CollectorStatus> collectors;

  std::optional<Vulnerabilities> vulnerabilities;
  std::optional<Mechanisms> mechanisms;
  std::optional<Defences> defences;
  std::optional<Processor> processor;
  std::optional<Kernel> kernel;

  std::optional<CpuLoad> cpu;
  std::map<Event, Flow> events;
  std::optional<DiskLoad> disks;
  std::map<std::string, Work> work;  // by source
  std::map<std::string, PostgresLoad> postgres;

  std::optional<Timings> timings;  // absent with the probes off
  std::map<std::string, ProbeCost> probe_costs;
  std::optional<Profile> profile;                      // absent with the profiler off
  std::shared_ptr<const KernelBreakdown> kernel_time;  // may be null
  std::optional<Process> process;

  Workload workload;
  std::map<std::string, double> overhead_seconds;  // by mechanism, since the start
  std::optional<Estimate> all_overhead_seconds;
  std::vector<Advice> advice;
  std::shared_ptr<const UsualReboots> reboots;  // null until they are worked out
  ReplicaLosses replica_losses;
  std::map<std::string, Saving> safe_savings;

  bool is_history_off = false;           // while serving
  std::optional<base::Outcome> history;  // how saving it went; absent unless serving
  std::optional<HistorySummary> history_summary;
  std::map<Config, base::Outcome> reloads;  // how the last reading of each went, while serving

  [[nodiscard]] const ProbeCost* cost_of(const std::string& probe) const {
    const auto found = probe_costs.find(probe);
    return found == probe_costs.end() ? nullptr : &found->second;
  }
};

}  // namespace model
