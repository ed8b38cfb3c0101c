#include "model/overhead/overhead.hpp"

#include <algorithm>

namespace model {
namespace {

constexpr double fewest_samples_to_name = 5;

double calls_per_cpu_second(const Usage& usage) { return usage.calls.value / usage.busy.count(); }

std::vector<Tally> tallies_except(const Activity& activity, const std::vector<ServiceShare>& named) {
  std::vector<Tally> tallies;
  for (const auto& [name, tally] : activity.samples.services) {
    if (tally.count() > 0 && std::ranges::find(named, name, &ServiceShare::name) == named.end())
      tallies.push_back(tally);
  }
  return tallies;
}

std::vector<ServiceShare> services_in(const Activity& activity, const SampledUsage& sampling, const Prices& prices,
                                      const Usage& unsampled) {
  const auto host_busy = activity.samples.time + unsampled.busy;
  const auto share_for = [&](const std::string& name, const std::vector<Tally>& tallies, Usage more = {}) {
    const auto usage = tallies.empty() ? Usage{} : sampling.of(tallies);
    ServiceShare service{name, (usage.busy + more.busy) / host_busy, share_of({usage, more}, prices)};
    if (more.busy == Seconds{}) service.own.calls_per_cpu_second = calls_per_cpu_second(usage);
    return service;
  };

  std::vector<ServiceShare> services;
  for (const auto& [name, tally] : activity.samples.services) {
    if (name != other_services && tally.count() >= fewest_samples_to_name) services.push_back(share_for(name, {tally}));
  }
  std::ranges::stable_sort(services, std::greater{}, [](const ServiceShare& service) {
    return std::pair{service.of_host().value, service.busy_ratio};
  });
  services.resize(std::min(services.size(), most_named_services));

  const auto rest = tallies_except(activity, services);
  if (!rest.empty() || unsampled.busy > Seconds{}) services.push_back(share_for(other_services, rest, unsampled));
  return services;
}

}  // namespace

std::optional<std::string> why_unsampled(const Activity& activity, const std::optional<Profile>& profile) {
  if (!profile) return "it is switched off";
  if (profile->outcome.health != base::Health::up) return profile->outcome.cause;
  if (profile->is_starting()) return "it is still starting";
  if (!profile->sees_entering()) return "it could not learn where this kernel is entered";
  if (activity.has_guests()) return "it cannot tell guests' time from the kernel's";
  if (activity.samples.total().count() < fewest_useful_samples) return "it has too few samples of busy CPUs";
  return std::nullopt;
}

std::string why_no_samples(const std::string& cause) { return "the profiler could not be used: " + cause; }

Overhead overhead_of(const Activity& activity, const std::optional<Profile>& profile, const Prices& prices) {
  if (const auto cause = why_unsampled(activity, profile)) {
    return {share_of({unsampled_usage({}, activity, profile, prices)}, prices), prices.basis, Method::system_time,
            why_no_samples(*cause)};
  }

  const auto tally = activity.samples.total();
  const SampledUsage sampling{activity, *profile, prices};
  const auto sampled = sampling.of(tallies_except(activity, {}));
  const auto unsampled = unsampled_usage(activity.samples, activity, profile, prices);
  Overhead overhead{share_of({sampled, unsampled}, prices), prices.basis, Method::profiler};
  overhead.calls_per_cpu_second = calls_per_cpu_second(sampled);
  overhead.kernel_ratio = tally.in_kernel() / tally.count();
  if (profile->sees_leaving()) {
    overhead.syscall_boundary_ratio = (tally[Place::entering] + tally[Place::leaving]) / tally.count();
  }
  if (!activity.is_command) overhead.services = services_in(activity, sampling, prices, unsampled);
  double sum = 0;
  for (const auto& service : overhead.services) sum += service.of_host().value;
  for (auto& service : overhead.services) service.correction = sum > 0 ? overhead.ratio.value / sum : 1;
  return overhead;
}

Share typical_share(const Prices& prices) { return share_of({typical_usage(prices)}, prices); }

}  // namespace model
