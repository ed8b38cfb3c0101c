#pragma once

#include <deque>
#include <set>

#include "model/counters/meter.hpp"
#include "model/readings.hpp"

namespace model {

// Turns a server's counters into the users' work: steady through reloads and restarts, and without our own polls.
class WorkTracker {
 public:
  WorkTracker(Origin origin, Seconds shortest_window) : origin_{origin}, shortest_window_{shortest_window} {}

  // Nothing while the counters keep falling further than restarts explain, as when several processes answer in turn.
  std::optional<std::map<Unit, Flow>> advance(const WorkReading& reading);

 private:
  enum class Continuity {
    continuous,
    restarted,
    another_server,        // it is older than our last reading, so its counters hold work from before
    restarted_or_another,  // it tells no uptime
  };

  // What the counters gained. `doubtful` is the part of that which may be work from before: from counters that have
  // no earlier value, or are back where they were before a fall.
  struct Gain {
    Step step;
    double doubtful = 0;
    bool has_fallen = false;
  };

  [[nodiscard]] Continuity continuity_of(const WorkReading& reading, Seconds elapsed) const;
  [[nodiscard]] bool has_restarted(const WorkReading& reading, Seconds elapsed) const;
  [[nodiscard]] std::map<Unit, Gain> gains_in(const WorkReading& reading) const;
  std::map<Unit, Gain> gains_if_kept(const WorkReading& reading, Seconds elapsed);
  bool is_steady(Instant now, bool has_unexplained_fall);
  void remember(const WorkReading& reading);

  Origin origin_;
  Seconds shortest_window_;
  Stopwatch stopwatch_;
  WorkReading last_;  // with the parts that have gone since, as they may come back
  std::map<std::string, WorkCounts> before_fall_;
  std::set<std::pair<std::string, Unit>> not_kept_;  // the counts that started from 0 at the last restart
  std::deque<Instant> unexplained_falls_;
  std::map<Unit, Meter> meters_;
};

// The CPU time of a server's own processes.
struct ServerCpu {
  std::string service;
  Flow user;
  Flow system;
  int root = 0;  // its first process; none where it is known only by its cgroup

  [[nodiscard]] std::optional<double> cores() const {
    return user.per_second && system.per_second ? std::optional{*user.per_second + *system.per_second} : std::nullopt;
  }
};

class ServerCpuTracker {
 public:
  ServerCpuTracker(Origin origin, Seconds shortest_window) : origin_{origin}, shortest_window_{shortest_window} {}

  ServerCpu advance(ServerCpuReading reading);

 private:
  Origin origin_;
  Seconds shortest_window_;
  Stopwatch stopwatch_;
  std::optional<ServerCpuReading> last_;
  bool had_fallen_ = false;
  Meter user_;
  Meter system_;
};

}  // namespace model
