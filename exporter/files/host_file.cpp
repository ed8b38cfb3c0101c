#include "exporter/files/host_file.hpp"

#include <spdlog/spdlog.h>

#include <cmath>

#include "collectors/excerpts.hpp"
#include "exporter/files/check_file.hpp"
#include "exporter/files/diagnosis_file.hpp"
#include "os/file.hpp"

namespace exporter {
namespace {

constexpr std::size_t largest_host_file = std::size_t{16} << 20U;

// Each field of a file may be possible by itself, and the whole still be nothing that a host could have measured.
bool has_only_numbers(const model::Overhead& overhead) {
  auto sum = overhead.ratio;
  for (const auto& [part, ratio] : overhead.by_part) sum = sum + ratio;
  for (const auto& term : overhead.terms) sum = sum + term.charge.amount * term.amount;
  for (const auto& service : overhead.services) sum = sum + service.of_host();
  return std::isfinite(sum.value + sum.low + sum.high);
}

model::Snapshot host_in_diagnosis(const DiagnosisFile& file) {
  spdlog::info("this is the host in a file that version {} wrote, at commit {}", file.version,
               file.commit.value_or("unknown"));
  std::set<std::string> names;
  for (const auto& [name, status] : file.diagnosis.collectors) names.insert(name);
  auto host = model::replayed(file.diagnosis, collectors::readings_in(file.kernel_files, names));
  if (host.workload.overhead && !has_only_numbers(*host.workload.overhead))
    throw base::ParseError{"its figures contradict each other, so the file is damaged"};
  return host;
}

model::Snapshot fit_for_forecast(model::Snapshot host) {
  if (!host.vulnerabilities || host.vulnerabilities->empty())
    throw base::ParseError{"that host's kernel does not say which mitigations are on"};
  if (!host.processor) throw base::ParseError{"it does not say which CPU that host has"};
  if (!host.processor->is_x86() && !host.defences->is_unmitigated())
    throw base::ParseError{"that host's CPU is not Intel's or AMD's, and only their mitigations have prices"};
  // A probe that measures a difference may have found none, which gives no price.
  if (!host.timings) host.timings.emplace();
  for (auto& [name, probe] : host.timings->probes) {
    std::erase_if(probe.by_core_type, [](const model::Timing& timing) {
      return std::min(timing.typical, timing.quiet) <= base::Seconds{};
    });
  }
  return host;
}

}  // namespace

model::Snapshot parse_host(std::string_view text, HostUse use) {
  const auto document = formats::parse_json(text);
  if (use == HostUse::replay) return host_in_diagnosis(diagnosis_in(document));
  return fit_for_forecast(is_diagnosis(document) ? host_in_diagnosis(diagnosis_in(document)) : host_in_check(document));
}

model::Snapshot read_host(const std::filesystem::path& path, HostUse use) {
  return formats::naming_file(path, [&] { return parse_host(os::read_users_file(path, largest_host_file), use); });
}

}  // namespace exporter
