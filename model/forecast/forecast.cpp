#include "model/forecast/forecast.hpp"

#include <cmath>

#include "base/text.hpp"

namespace model {
namespace {

// These two slow user code, so the present overhead has neither. Only SSBD has published figures to forecast with.
std::set<std::string> unpriced_changes(const Defences& before, const Reboot& reboot) {
  std::set<std::string> names;
  for (const auto& after : reboot.possible) {
    const auto has = [](const Defences& defences, Mechanism mechanism) {
      return defences.mechanisms.active.contains(mechanism);
    };
    if (has(before, Mechanism::stibp_always) != has(after, Mechanism::stibp_always))
      names.emplace(base::name_of(Mechanism::stibp_always));
    if (has(before, Mechanism::ssbd_always) && !has(after, Mechanism::ssbd_always))
      names.emplace(base::name_of(Mechanism::ssbd_always));
    std::ranges::set_symmetric_difference(before.opaque, after.opaque, std::inserter(names, names.end()));
  }
  return names;
}

// With SMT off no file shows the second threads. Only Intel's desktop and laptop CPUs have cores without one.
std::optional<int> threads_gained(const Reboot& reboot, const Snapshot& host) {
  if (!reboot.changes_smt || !host.processor->smt || !host.cpu || !host.cpu->online_cpus) return std::nullopt;
  const auto online = static_cast<int>(*host.cpu->online_cpus);
  const auto& cpu = *host.processor;
  if (reboot.smt) {
    const bool may_be_hybrid = cpu.vendor == "GenuineIntel" && !base::contains(cpu.model_name.value_or(""), "Xeon");
    return may_be_hybrid ? std::nullopt : std::optional{online};
  }
  if (cpu.threads_per_core <= 1) return std::nullopt;
  return static_cast<int>(std::lround(online / *cpu.threads_per_core)) - online;
}

std::shared_ptr<const UsualReboots> usual_reboots_in(const Snapshot& snapshot) {
  return snapshot.reboots ? snapshot.reboots : std::make_shared<const UsualReboots>(usual_reboots_of(snapshot));
}

void take_workload(Forecast& forecast, const Snapshot& snapshot, const ForecastRequest& request) {
  const auto& workload = snapshot.workload;
  const auto& recorded = request.recorded;
  if (workload.prices) forecast.basis = workload.prices->basis;
  forecast.unpriced = workload.unpriced;
  if (recorded && workload.prices && recorded->elapsed > workload.activity.elapsed && recorded->busy > Seconds{} &&
      !does_too_little(recorded->busy_cores(), recorded->overhead)) {
    forecast.watched = Watched::history;
    forecast.demand = recorded;
    return;
  }
  if (workload.activity.is_command) forecast.watched = Watched::command;
  forecast.demand = demand_of(snapshot);
  if (!forecast.demand)
    forecast.why_no_demand = workload.overhead ? "the syscall probe has no timing" : workload.why_no_overhead;
  // Where nothing is on, the overhead is exact however little the host does, but the forecast is not.
  const bool is_free_and_idle = workload.prices && !workload.activity.is_command && workload.activity.is_idle();
  if (workload.typical || is_free_and_idle)
    forecast.typical = Demand::from(typical_share(*workload.prices), Seconds{1}, Seconds{1});
}

void move_workload(Forecast& forecast, const Snapshot& here, const Snapshot& other) {
  forecast.other_cpu = other.processor->model_name.value_or("");
  if (forecast.other_cpu.empty()) forecast.other_cpu = "a CPU of unknown model";
  if (forecast.basis) forecast.basis = Basis::modelled;
  forecast.unpriced = unpriced_in(*other.defences, Prices{});
  if (forecast.demand) forecast.overhead_here = forecast.demand->overhead;
  for (auto* demand : {&forecast.demand, &forecast.typical}) {
    if (*demand)
      *demand = moved_to(PricedHost::from(other), **demand, cycle_of(*here.timings->fastest(probe::syscall)));
  }
}

}  // namespace

std::optional<Demand> demand_of(const Snapshot& snapshot) {
  const auto& workload = snapshot.workload;
  if (!workload.overhead || !workload.prices) return std::nullopt;
  return Demand::from(*workload.overhead, workload.activity.elapsed, workload.activity.busy);
}

Forecast forecast_of(const Snapshot& snapshot, const ForecastRequest& request) {
  Forecast forecast;
  take_workload(forecast, snapshot, request);
  if (request.other_host != nullptr) move_workload(forecast, snapshot, *request.other_host);
  const auto& host = request.other_host != nullptr ? *request.other_host : snapshot;
  forecast.mechanisms = host.mechanisms.value_or(Mechanisms::unknown());
  if (host.kernel) forecast.boot_flags = host.kernel->boot_flags.value_or(std::vector<std::string>{});
  const auto usual = usual_reboots_in(host);
  forecast.exposed_by_present_flags = usual->present;
  if (!request.flags) {
    forecast.why_no_options = usual->why_none;
    forecast.left_out = usual->left_out;
  }

  auto reboots = request.flags ? std::vector{reboot_rules_of(host).with(*request.flags)} : usual->options;
  for (auto& reboot : reboots) {
    const auto cost_to = [&](const std::optional<Demand>& demand) -> std::optional<Cost> {
      if (!demand || reboot.changes_unexplained_line) return std::nullopt;
      return cost_after(*demand, PricedHost::from(host), reboot.possible);
    };
    Option option{{},
                  cost_to(forecast.demand),
                  cost_to(forecast.typical),
                  unpriced_changes(*host.defences, reboot),
                  threads_gained(reboot, host)};
    option.reboot = std::move(reboot);
    forecast.options.push_back(std::move(option));
  }
  std::ranges::stable_sort(forecast.options, {}, [](const Option& option) {
    const auto cost = option.typical ? option.typical : option.cost;
    return std::pair{!option.reboot.exposes.is_proven_none(), cost ? -cost->saving.value : 0};
  });
  return forecast;
}

std::map<std::string, Saving> safe_savings(const Snapshot& snapshot) {
  std::map<std::string, Saving> savings;
  if (!snapshot.reboots) return savings;
  std::optional<Demand> demand;
  for (const auto& reboot : snapshot.reboots->options) {
    // This runs on every scrape, so it prices only the reboots that drop a mechanism. No other can be cheaper.
    const bool drops_one = !std::ranges::includes(reboot.mechanisms.active, snapshot.mechanisms->active);
    if (!drops_one || !reboot.exposes.is_proven_none() || reboot.changes_smt) continue;
    if (!demand) demand = demand_of(snapshot);
    if (!demand || !unpriced_changes(*snapshot.defences, reboot).empty()) continue;
    const auto saving = cost_after(*demand, PricedHost::from(snapshot), reboot.possible).saving;
    // A reboot is left out if it could as well cost far more than it saves.
    if (saving.value > 0 && saving.high > -saving.low) savings[reboot.flags] = saving * demand->busy_cores();
  }
  return savings;
}

}  // namespace model
