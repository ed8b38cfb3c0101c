#include "exporter/json/snapshot.hpp"

#include "exporter/json/kernel_time.hpp"
#include "exporter/json/overhead.hpp"
#include "exporter/json/report.hpp"

namespace exporter {
namespace {

template <typename Key>
Json rates(const std::map<Key, model::Flow>& flows) {
  auto object = Json::object();
  for (const auto& [key, flow] : flows) object[base::name_of(key)] = or_null(flow.per_second);
  return object;
}

Json processor_of(const model::Processor& cpu) {
  return {{"vendor", or_null(cpu.vendor)},
          {"model_name", or_null(cpu.model_name)},
          {"microcode", or_null(cpu.microcode)},
          {"pcid", or_null(cpu.pcid)},
          {"invpcid", or_null(cpu.invpcid)},
          {"hypervisor", or_null(cpu.hypervisor)},
          {"smt", or_null(cpu.smt)},
          {"smt_control", or_null(cpu.smt_control)},
          {"family", or_null(cpu.family)},
          {"model", or_null(cpu.model)},
          {"stepping", or_null(cpu.stepping)},
          {"features", or_null(cpu.features)},
          {"threads_per_core", or_null(cpu.threads_per_core)}};
}

Json kernel_options_of(const model::Snapshot& snapshot) {
  if (!snapshot.kernel || snapshot.kernel->options.empty()) return {};
  auto object = Json::object();
  for (const auto& [option, is_on] : snapshot.kernel->options) object[std::string{base::name_of(option)}] = is_on;
  return object;
}

Json vulnerabilities_of(const model::Vulnerabilities& vulnerabilities) {
  auto object = Json::object();
  for (const auto& [name, flaw] : vulnerabilities) {
    object[name] = {{"state", base::name_of(flaw.state)},
                    {"status", text_or_null(flaw.status)},
                    {"mechanisms", base::names_in(flaw.mechanisms.active)}};
  }
  return object;
}

Json collectors_of(const model::Snapshot& snapshot) {
  auto object = Json::object();
  for (const auto& [name, status] : snapshot.collectors) {
    auto& collector = object[name] = outcome_json(status.outcome);
    if (!status.abandoned_sessions) continue;  // it asks no server
    const auto work = snapshot.work.find(name);
    const auto unit = work == snapshot.work.end() ? std::nullopt : work->second.main_unit();
    collector["work_per_second"] = unit ? or_null(work->second.units.at(*unit).per_second) : Json();
    collector["work_unit"] = unit ? Json(base::name_of(*unit)) : Json();
  }
  return object;
}

Json load_of(const model::Snapshot& snapshot) {
  Json shares;
  if (snapshot.cpu) {
    for (const auto& [mode, share] : snapshot.cpu->shares) shares[base::name_of(mode)] = share;
  }
  const auto disks = snapshot.disks ? snapshot.disks->both() : model::DiskFlow{};
  return {{"cpus", snapshot.cpu ? or_null(snapshot.cpu->online_cpus) : Json()},
          {"cpu_ratios", shares},
          {"events_per_second", rates(snapshot.events)},
          {"iops", or_null(disks.operations.per_second)},
          {"disk_latency_seconds", or_null(disks.latency_seconds())}};
}

Json postgres_of(const model::PostgresLoad& postgres) {
  return {{"version", postgres.server.version},
          {"standby", postgres.server.standby},
          {"per_second", rates(postgres.counts)},
          {"transactions_per_second_by_database", rates(postgres.transactions_by_database)}};
}

Json work_of(const model::Work& work) {
  auto units = Json::object();
  for (const auto& [unit, flow] : work.units) {
    const auto part = work.overhead_seconds_each(unit);
    units[base::name_of(unit)] = {{"per_second", or_null(flow.per_second)},
                                  {"cpu_seconds", or_null(work.cpu_seconds_each(unit))},
                                  {"overhead_seconds", part ? Json(part->value) : Json()},
                                  {"overhead_low_seconds", part ? Json(part->low) : Json()},
                                  {"overhead_high_seconds", part ? Json(part->high) : Json()}};
  }
  Json overhead;
  if (work.overhead) {
    overhead = estimate_json(work.overhead->ratio);
    overhead.update({{"basis", base::name_of(work.overhead->basis)},
                     {"method", base::name_of(work.overhead->method)},
                     {"why_system_time", text_or_null(work.overhead->why_system_time)}});
  }
  return {{"units", units},
          {"cpu_cores", work.cpu ? or_null(work.cpu->cores()) : Json()},
          {"why_no_cpu", text_or_null(work.why_no_cpu)},
          {"overhead", overhead}};
}

Json sources_of(const model::Snapshot& snapshot) {
  auto object = Json::object();
  for (const auto& [source, work] : snapshot.work) object[source] = work_of(work);
  for (const auto& [source, load] : snapshot.postgres) object[source].update(postgres_of(load));
  return object;
}

Json probe_of(const model::ProbeTimings& probe, const model::ProbeCost* cost, std::optional<bool> seccomp) {
  auto object = outcome_json(probe.outcome);
  const auto* fastest = probe.fastest();
  object["seconds"] = fastest != nullptr ? Json(fastest->typical.count()) : Json();
  object["quiet_seconds"] = fastest != nullptr ? Json(fastest->quiet.count()) : Json();
  object["cycle_seconds"] = fastest != nullptr && fastest->cycle ? Json(fastest->cycle->count()) : Json();
  object["floor_seconds"] = cost != nullptr ? Json(cost->floor_seconds.value) : Json();
  object["floor_low_seconds"] = cost != nullptr ? Json(cost->floor_seconds.low) : Json();
  object["floor_high_seconds"] = cost != nullptr ? Json(cost->floor_seconds.high) : Json();
  object["floor_basis"] = cost != nullptr ? Json(base::name_of(cost->basis)) : Json();
  object["overhead"] = nullptr;
  if (cost != nullptr && cost->overhead) {
    object["overhead"] = estimate_json(*cost->overhead);
    object["overhead"]["basis"] = base::name_of(cost->basis);
  }
  object["rounds"] = probe.rounds;
  object["seccomp"] = or_null(seccomp);
  auto& core_types = object["core_types"] = Json::object();
  for (const auto& timing : probe.by_core_type) {
    if (timing.core_type.empty()) continue;
    core_types[timing.core_type] = {{"seconds", timing.typical.count()}, {"quiet_seconds", timing.quiet.count()}};
  }
  return object;
}

Json probes_of(const model::Snapshot& snapshot) {
  auto object = Json::object();
  if (!snapshot.timings) return object;
  for (const auto& [name, probe] : snapshot.timings->probes) {
    object[name] = probe_of(probe, snapshot.cost_of(name), snapshot.timings->seccomp);
  }
  return object;
}

Json document_of(const model::Snapshot& snapshot) {
  const auto mechanisms = snapshot.mechanisms.value_or(model::Mechanisms::unknown());
  Json document{
      {"kernel", snapshot.kernel ? Json(snapshot.kernel->release) : Json()},
      {"boot_flags", snapshot.kernel ? or_null(snapshot.kernel->boot_flags) : Json()},
      {"kernel_options", kernel_options_of(snapshot)},
      {"unprivileged_ebpf", snapshot.kernel ? or_null(snapshot.kernel->unprivileged_ebpf) : Json()},
      {"clock_source", snapshot.kernel ? or_null(snapshot.kernel->clock_source) : Json()},
      {"available_clock_sources", snapshot.kernel ? or_null(snapshot.kernel->available_clock_sources) : Json()},
      {"cpu", processor_of(snapshot.processor.value_or(model::Processor{}))},
      {"vulnerabilities", vulnerabilities_of(snapshot.vulnerabilities.value_or(model::Vulnerabilities{}))},
      {"mechanisms", base::names_in(mechanisms.active)},
      {"undecided_mechanisms", base::names_in(mechanisms.undecided)},
      {"other_mechanisms", mechanisms.others},
      {"collectors", collectors_of(snapshot)},
      {"load", load_of(snapshot)},
      {"work", sources_of(snapshot)},
      {"postgres", snapshot.postgres.contains(model::kind::postgres)
                       ? postgres_of(snapshot.postgres.at(model::kind::postgres))
                       : Json()},
      {"probes", probes_of(snapshot)}};
  document.update(workload_fields(snapshot));
  document.update(kernel_time_fields(snapshot));
  return document;
}

}  // namespace

std::string to_json(const model::Snapshot& snapshot) { return to_text(document_of(snapshot)); }

std::string to_status_json(const model::Snapshot& snapshot, const std::string& host) {
  auto document = document_of(snapshot);
  document["drift_causes"] = dearer_json(snapshot.history_summary ? snapshot.history_summary->drift.get() : nullptr);
  document["patch"] = nullptr;
  if (snapshot.history_summary && snapshot.history_summary->last_patch) {
    auto report = *snapshot.history_summary->last_patch;
    report.input.host = host;
    document["patch"] = report_object(report);
  }
  return to_text(document);
}

std::string to_json(const model::Snapshot& snapshot, const render::Run& run) {
  Json document{{"scope", run.whole_host ? "host" : "command"},
                {"exit_status", run.exit_status},
                {"wall_seconds", run.wall.count()},
                {"cpu_seconds", run.cpu ? Json(run.cpu->count()) : Json()}};
  document.update(document_of(snapshot));
  // The load covers only the last minute, and the whole host.
  for (const auto* field : {"load", "work", "postgres"}) document.erase(field);
  return to_text(document);
}

}  // namespace exporter
