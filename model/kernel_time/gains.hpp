#pragma once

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

struct Gains {
  std::map<std::string, Gain> by_function;
  std::map<Area, double> not_compared;  // samples in calls, or parts of calls, that the earlier profile hardly has
};

// A service that only one of the profiles has, such as a container with a new ID, counts among the other services.
Gains gains_between(const KernelProfile& before, const KernelProfile& after);

// Another build of the kernel may rename a function, split it or inline it, and its time then only moves. This takes
// what the core functions of each site lost off what the others there gained, and the reverse.
void cancel_cost_shifts(Gains& gains);

}  // namespace model
