#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/time.hpp"
#include "os/processes.hpp"

namespace probes {

struct Service {
  std::string name;
  os::SpeculationRestrictions restrictions;  // of this one process
  int root = 0;                              // the nearest watched process among it and its ancestors
};

// Names the service that each process belongs to.
class Services {
 public:
  explicit Services(os::Processes processes) : processes_{std::move(processes)} {}

  void watch(const std::set<int>& roots, base::Instant now);

  // Forgets what is old, and allows this many more processes to be looked up.
  void start_batch(base::Instant now, std::size_t lookups);

  // Nothing if the process has ended or is hidden from us, or the lookups are used up.
  std::optional<Service> of(std::uint32_t process);

 private:
  struct Known {
    std::optional<Service> service;
    base::Instant until;
  };

  [[nodiscard]] int root_above(int process) const;

  os::Processes processes_;
  std::map<int, base::Instant> roots_;  // until when each is watched
  base::Instant now_;
  std::size_t lookups_left_ = 0;
  std::map<std::uint32_t, Known> known_;
};

}  // namespace probes
