#pragma once

#include <utility>

#include "model/forecast/usual_reboots.hpp"
#include "model/snapshot.hpp"

namespace model {

// The CPU, the kernel and its mitigations, which need no earlier reading.
Snapshot state_in(Readings readings);

// Makes each snapshot from new readings and what it kept of the earlier ones.
class Tracker {
 public:
  struct Settings {
    Origin origin = Origin::zero;
    // PostgreSQL's counters move in steps of a second, so a rate over less is too rough to publish unasked.
    Seconds shortest_work_window{10};
    std::size_t most_named_databases = 20;
    Seconds overhead_window = rate_window;
    std::vector<Reference> references;
    std::vector<Reference> own_floors;  // from the history; better than any reference
    ReplicaLosses replica_losses;
    bool is_history_off = false;
  };

  explicit Tracker(const Settings& settings);

  Snapshot advance(Readings readings, std::optional<Timings> timings, Instant now,
                   std::optional<Profile> profile = std::nullopt);

  // Later snapshots carry these, and are priced by their floors.
  void remember(base::Outcome history, HistorySummary summary);

  // The kernel's samples since the last call, for the history. Their span is for the caller to give.
  KernelProfile take_unrecorded() { return std::exchange(unrecorded_, {}); }

  void use_references(std::vector<Reference> references) { settings_.references = std::move(references); }

 private:
  void price(Snapshot& snapshot) const;
  void follow_workload(Snapshot& snapshot);
  void follow_kernel(Snapshot& snapshot, Seconds elapsed);

  Settings settings_;
  CpuTracker cpu_;
  DiskTracker disks_;
  Sources sources_;
  ActivityWindow activity_;
  KernelWindow kernel_;
  KernelProfile unrecorded_;
  std::optional<Instant> last_at_;
  UsualRebootsCache reboots_;
  std::map<std::string, double> overhead_seconds_;
  std::optional<Estimate> all_overhead_seconds_;
  std::optional<base::Outcome> history_;
  std::optional<HistorySummary> history_summary_;
};

}  // namespace model
