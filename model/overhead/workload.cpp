#include "model/overhead/workload.hpp"

#include "model/forecast/forecast.hpp"
#include "model/snapshot.hpp"

namespace model {
namespace {

constexpr double lightly_loaded_cpus = 0.25;
constexpr double widest_useful_range = 4;

std::string why_no_prices(const Snapshot& snapshot) {
  if (!snapshot.defences) return "the kernel does not say which mitigations are on";
  if (!snapshot.processor) return "the CPU could not be identified";
  if (!snapshot.timings || snapshot.timings->fastest(probe::syscall) == nullptr)
    return "the syscall probe has no timing";
  if (snapshot.cost_of(probe::syscall) == nullptr) return "this architecture needs a reference file";
  return "none of the mitigations that are on has a price";
}

std::vector<std::string> ways_to_narrow(const Snapshot& snapshot) {
  const auto& workload = snapshot.workload;
  std::vector<std::string> ways;
  if (const auto cause = why_unsampled(workload.activity, snapshot.profile)) ways.push_back("the profiler: " + *cause);
  const auto& profile = snapshot.profile;
  if (profile && profile->coverage() && !profile->has_symbols && snapshot.defences->thunks.any()) {
    ways.emplace_back(
        "the kernel's symbols: the profiler needs CAP_SYSLOG as it starts, and kernel.kptr_restrict under 2");
  }
  if (workload.overhead->basis == Basis::modelled) {
    ways.push_back(workload.reference_problem ? "another reference file: " + *workload.reference_problem
                                              : "a reference file, from an unmitigated host with this CPU");
  }
  return ways;
}

bool is_too_idle(const Workload& workload) {
  const auto& activity = workload.activity;
  if (activity.is_command || activity.elapsed == Seconds{}) return false;
  return does_too_little(activity.busy / activity.elapsed,
                         workload.overhead ? std::optional{workload.overhead->ratio} : std::nullopt);
}

}  // namespace

bool does_too_little(double busy_cores, const std::optional<Estimate>& overhead) {
  return busy_cores < lightly_loaded_cpus && (!overhead || overhead->high > widest_useful_range * overhead->low);
}

void assess_workload(Snapshot& snapshot) {
  auto& workload = snapshot.workload;
  workload.overhead.reset();
  workload.why_no_overhead.clear();
  workload.would_narrow.clear();
  workload.typical.reset();

  const bool is_free = snapshot.defences && snapshot.defences->cost_nothing();
  if (!workload.prices && !is_free) {
    workload.why_no_overhead = why_no_prices(snapshot);
  } else if (workload.activity.elapsed == Seconds{}) {
    workload.why_no_overhead = "the host's CPU time has not been watched";
  } else if (workload.activity.is_idle()) {
    workload.why_no_overhead =
        workload.activity.is_command ? "the command used too little CPU time" : "the host is idle";
  } else if (workload.prices) {
    workload.overhead = overhead_of(workload.activity, snapshot.profile, *workload.prices);
    workload.would_narrow = ways_to_narrow(snapshot);
  } else {
    workload.overhead.emplace();  // with nothing on, the answer needs no timing
    workload.overhead->why_system_time = "no mitigation is on, so there is nothing to sample";
    for (const auto part : base::all_of<CostPart>()) workload.overhead->by_part[part];
    for (const auto source : base::all_of<Source>()) workload.overhead->by_source[source];
  }
  if (workload.prices && !is_free && is_too_idle(workload)) workload.typical = typical_share(*workload.prices);
  if (workload.activity.guest > Seconds{} && !is_free) workload.unpriced.emplace(guest_exits);
  assess_servers(snapshot);
  snapshot.advice = advise(snapshot);
  snapshot.safe_savings = safe_savings(snapshot);
}

}  // namespace model
