#pragma once

#include <map>

#include "model/counters/meter.hpp"
#include "model/counters/rebound.hpp"
#include "model/readings.hpp"

namespace model {

struct DiskFlow {
  Flow operations;
  Flow seconds;  // from each operation's start to its end, queueing included

  // The mean over the rate window. A disk that did nothing has none, and neither has one that did too little for
  // the kernel's count of whole milliseconds.
  [[nodiscard]] std::optional<double> latency_seconds() const;
};

struct DiskLoad {
  std::map<Direction, DiskFlow> directions;

  [[nodiscard]] DiskFlow both() const;
};

// Sums the disks' gains, not their totals, so a disk that comes or goes moves nothing.
class DiskTracker {
 public:
  explicit DiskTracker(Origin origin) : origin_{origin} {}

  DiskLoad advance(Disks disks, Instant now);

 private:
  struct Meters {
    Meter operations;
    Meter seconds;
  };

  Origin origin_;
  Disks previous_;
  std::map<std::string, std::map<Direction, Rebound>> rebounds_;
  Stopwatch stopwatch_;
  std::map<Direction, Meters> meters_;
};

}  // namespace model
