#include "model/work/work.hpp"

#include "model/snapshot.hpp"

namespace model {
namespace {

constexpr Seconds least_cpu_time{0.1};  // ten ticks

bool has_enough_cpu(const Work& work) {
  return work.cpu && work.cpu->cores().value_or(0) * work.cpu->user.window >= least_cpu_time;
}

}  // namespace

std::optional<Unit> Work::main_unit() const {
  std::map<Unit, double> rates;
  for (const auto& [unit, flow] : units) {
    if (flow.per_second) rates[unit] = *flow.per_second;
  }
  return rates.empty() ? std::nullopt : std::optional{main_unit_of(rates)};
}

std::optional<double> Work::cpu_seconds_each(Unit unit) const {
  return cpu_seconds_by_unit.contains(unit) ? std::optional{cpu_seconds_by_unit.at(unit)} : std::nullopt;
}

std::optional<Estimate> Work::overhead_seconds_each(Unit unit) const {
  const auto each = cpu_seconds_each(unit);
  return each && overhead ? std::optional{overhead->ratio * *each} : std::nullopt;
}

void Sources::advance(Readings& readings, Snapshot& snapshot) {
  for (auto& [source, reading] : readings.postgres) {
    auto& tracker = postgres_.try_emplace(source, origin_, shortest_window_, most_named_databases_).first->second;
    const auto& load = snapshot.postgres[source] = tracker.advance(std::move(reading));
    snapshot.work[source].units[Unit::transactions] = load.transactions;
  }
  for (const auto& [source, reading] : readings.work) {
    if (auto units = work_.try_emplace(source, origin_, shortest_window_).first->second.advance(reading)) {
      snapshot.work[source].units = std::move(*units);
    } else {
      snapshot.collectors[source].outcome = {base::Health::failed,
                                             "its counter keeps falling; do several processes answer at this address?"};
    }
  }
  for (const auto& [source, reading] : readings.server_cpu) {
    auto& tracker = cpu_.try_emplace(source, origin_, shortest_window_).first->second;
    snapshot.work[source].cpu = tracker.advance(reading);
    cost_units(source, snapshot.work[source], reading.read_at);
  }
  for (auto& [source, cause] : readings.why_no_server_cpu) snapshot.work[source].why_no_cpu = std::move(cause);
}

void Sources::follow_servers(const Activity& step, Snapshot& snapshot) {
  for (auto& [source, window] : windows_) {
    if (!snapshot.work.contains(source) || !snapshot.work.at(source).cpu) window.skip(step.elapsed);
  }
  for (auto& [source, work] : snapshot.work) {
    if (work.cpu) work.watched = windows_[source].advance(step, *work.cpu);
  }
}

void Sources::cost_units(const std::string& source, Work& work, Instant now) {
  auto cpu = work.cpu->user;
  cpu.measured_total += work.cpu->system.measured_total;
  for (const auto& [unit, flow] : work.units) {
    const auto [cores, rate] = costs_[{source, unit}].advance(cpu, flow, shortest_window_, now);
    if (cores.per_second.value_or(0) * cores.window >= least_cpu_time && rate.per_second >= least_tps) {
      work.cpu_seconds_by_unit[unit] = *cores.per_second / *rate.per_second;
    }
  }
}

void assess_servers(Snapshot& snapshot) {
  const auto& workload = snapshot.workload;
  for (auto& [source, work] : snapshot.work) {
    work.overhead.reset();
    if (!workload.overhead || !has_enough_cpu(work)) continue;
    work.overhead = workload.prices
                        ? overhead_of(*work.cpu, work.watched, workload.activity, snapshot.profile, *workload.prices)
                        : workload.overhead;  // nothing is on
  }
}

}  // namespace model
