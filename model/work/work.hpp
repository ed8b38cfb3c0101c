#pragma once

#include "model/work/postgres_load.hpp"
#include "model/work/server_window.hpp"

namespace model {

// What one source does, and what that costs.
struct Work {
  std::map<Unit, Flow> units;
  std::optional<ServerCpu> cpu;
  std::map<Unit, double> cpu_seconds_by_unit;
  std::string why_no_cpu;
  ServerActivity watched;
  std::optional<Overhead> overhead;  // of its own CPU time

  // Nothing until there is a rate.
  [[nodiscard]] std::optional<Unit> main_unit() const;
  // All of the server's CPU time, over this one unit. Nothing with too little of either.
  [[nodiscard]] std::optional<double> cpu_seconds_each(Unit unit) const;
  [[nodiscard]] std::optional<Estimate> overhead_seconds_each(Unit unit) const;
};

struct Snapshot;

// Follows every source.
class Sources {
 public:
  Sources(Origin origin, Seconds shortest_window, std::size_t most_named_databases)
      : origin_{origin}, shortest_window_{shortest_window}, most_named_databases_{most_named_databases} {}

  // Moves the servers' readings into the snapshot, as flows.
  void advance(Readings& readings, Snapshot& snapshot);
  // Then gives each local server its part of what the host has done since the last time.
  void follow_servers(const Activity& step, Snapshot& snapshot);

 private:
  void cost_units(const std::string& source, Work& work, Instant now);

  Origin origin_;
  Seconds shortest_window_;
  std::size_t most_named_databases_;
  std::map<std::string, PostgresTracker> postgres_;
  std::map<std::string, WorkTracker> work_;
  std::map<std::string, ServerCpuTracker> cpu_;
  std::map<std::string, ServerWindow> windows_;
  std::map<std::pair<std::string, Unit>, PairedMeter> costs_;
};

// Gives each local server its overhead, if the host has one.
void assess_servers(Snapshot& snapshot);

}  // namespace model
