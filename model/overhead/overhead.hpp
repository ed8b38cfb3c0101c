#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "model/overhead/share.hpp"

namespace model {

// How the workload was watched.
enum class Method { profiler, system_time };
constexpr auto names_of(Method /*tag*/) {
  using enum Method;
  return std::to_array<base::Named<Method>>({{profiler, "profiler"}, {system_time, "system_time"}});
}

struct ServiceShare {
  std::string name;
  double busy_ratio = 0;  // of the host's busy time
  Share own;              // of the service's busy time
  double correction = 1;  // each is estimated from its own few samples, and this makes them add up to the host's

  [[nodiscard]] Estimate of_host() const { return at_most(own.ratio * correction, 1) * busy_ratio; }
};

struct Overhead : Share {
  Basis basis = Basis::modelled;
  Method method = Method::system_time;
  std::string why_system_time;  // why the profiler's samples were not used
  std::optional<double> syscall_boundary_ratio;
  std::optional<double> kernel_ratio;
  std::vector<ServiceShare> services;  // the dearest few, and then the rest as one
};

inline constexpr std::size_t most_named_services = 5;
inline constexpr double fewest_useful_samples = 50;

// Why the profiler's samples cannot be used for this activity, if they cannot.
std::optional<std::string> why_unsampled(const Activity& activity, const std::optional<Profile>& profile);
// The same as a clause that stands by itself.
std::string why_no_samples(const std::string& cause);

// The activity must not be idle.
Overhead overhead_of(const Activity& activity, const std::optional<Profile>& profile, const Prices& prices);

// What a busy database would pay at these prices.
Share typical_share(const Prices& prices);

}  // namespace model
