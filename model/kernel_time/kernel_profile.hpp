#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "model/estimate.hpp"
#include "model/time.hpp"

namespace model {

// One service, in one of the ways into the kernel.
struct Site {
  std::string service;
  std::string entry;

  bool operator==(const Site&) const = default;
  bool operator<(const Site& other) const { return std::tie(service, entry) < std::tie(other.service, other.entry); }
};

inline constexpr Seconds longest_new_profile = std::chrono::minutes{10};
inline constexpr Seconds longest_old_profile = std::chrono::hours{6};

using SampleCounts = std::map<std::string, double, std::less<>>;
double sum_of_counts(const SampleCounts& counts);

// Where the profiler's samples found the kernel over a stretch of time. Every figure but the span counts samples.
struct KernelProfile {
  static constexpr std::size_t most_sites = 40;
  static constexpr std::size_t most_functions = 500;  // counted at each site apart

  Seconds span{};
  double busy = 0;  // with those in user code
  std::map<Site, SampleCounts> sites;
  double priced = 0;                            // of the busy ones, those for whose time the overhead was known
  std::map<std::string, Estimate> mitigations;  // the part of those that each mechanism took

  KernelProfile& operator+=(const KernelProfile& more);
  [[nodiscard]] double in_kernel() const;
  [[nodiscard]] double in_entry(std::string_view entry) const;

  // Counts the smallest sites and functions together, until `times` the limits above are met, with at most half as
  // many sites again for what is left over. No area's total changes.
  void shrink(std::size_t times = 1);
  // Keeps a running sum from growing without bound, and does nothing while it is small.
  void bound();
};

// A profile is large and seldom looked at, so it may stay packed until it is called for. That throws if it is damaged.
using KeptProfile = std::shared_ptr<const std::function<KernelProfile()>>;
KeptProfile keep_profile(KernelProfile profile);

}  // namespace model
