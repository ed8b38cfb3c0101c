#pragma once

#include <cmath>

#include "model/kernel_time/areas.hpp"
#include "model/kernel_time/kernel_profile.hpp"

// Within one system call, the kernel's functions keep their proportions when the load or the release changes. So a
// function that grows against the rest of its call is the kernel's own change.

namespace model {

// What one function took beyond what its earlier proportions predict, in samples of the later profile.
struct Gain {
  Area area{};
  double samples = 0;  // below zero for a loss
  double expected = 0;
  double counting_variance = 0;
  std::map<Site, double> by_site;

  Gain& operator+=(const Gain& more);
  // It allows for the count's own noise, and for the wander that any function has.
  [[nodiscard]] double error() const;
};

struct Moved {
  double gained = 0;
  double lost = 0;

  void add(double gain) { (gain > 0 ? gained : lost) += std::abs(gain); }
};

struct Gains {
  std::map<std::string, Gain> by_function;
  // What each function gained in ways that the workload can cause too: with its whole area against the rest of its
  // call, or in work that could not be compared.
  std::map<std::string, double> doubtful;
  std::map<Area, double> not_compared;  // samples in calls, or parts of calls, that the earlier profile hardly has
  std::map<Area, double> in_searches;   // the part of the doubtful gains that went to searching tables
  std::map<Site, Moved> moved_in_small_areas;  // which could not be compared, in a call that could
};

// The containers that only one of the profiles has count as one service, since a reboot gives them new IDs.
inline constexpr std::string_view any_container = "container ";
Gains gains_between(const KernelProfile& before, const KernelProfile& after);

// The same, after a change of clock source. A slow one turns reading the time into system calls that the earlier
// profile does not have. So those calls and the reading of the hardware are held against all other busy time, as the
// area clock.
Gains gains_across_clock_sources(KernelProfile before, KernelProfile after);

// Another build of the kernel may rename a function, split it or inline it, and its time then only moves. This takes
// what the core functions of each site lost off what the others there gained, and the reverse.
void cancel_cost_shifts(Gains& gains);

}  // namespace model
