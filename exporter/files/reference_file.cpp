#include "exporter/files/reference_file.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "exporter/json/value.hpp"
#include "formats/json_input.hpp"
#include "model/history/recording.hpp"
#include "os/file.hpp"

namespace exporter {
namespace {

constexpr auto format_key = "mitigation_exporter_reference";
constexpr int format_version = 1;
constexpr double shortest_time = 1e-12;
constexpr double longest_time = 1;

std::optional<base::Seconds> time_field(const formats::JsonInput& object, const std::string& name) {
  const auto seconds = formats::field<double>(object, name);
  if (!seconds) return std::nullopt;
  if (*seconds < shortest_time || *seconds > longest_time) {
    throw base::ParseError{fmt::format("\"{}\" must be a time in seconds, above 0 and up to 1", name)};
  }
  return base::Seconds{*seconds};
}

}  // namespace

void require_unmitigated(const model::Snapshot& snapshot) {
  if (!snapshot.defences || !snapshot.processor || !snapshot.kernel) {
    throw std::runtime_error{"a reference needs the vulnerabilities, cpuinfo and kernel collectors to work"};
  }
  if (snapshot.defences->is_unmitigated()) return;
  const auto& mechanisms = snapshot.defences->mechanisms;
  auto names = base::names_in(mechanisms.active);
  names.insert(names.end(), mechanisms.others.begin(), mechanisms.others.end());
  throw std::runtime_error{"a reference must come from a test host whose kernel mitigates nothing; this one " +
                           (names.empty() ? "may mitigate something" : "uses " + base::join(names, ", "))};
}

std::string to_reference_file(const model::Snapshot& snapshot) {
  require_unmitigated(snapshot);
  const auto reference = model::reference_from(snapshot);
  if (reference) return to_reference_file(*reference);
  throw std::runtime_error{"a reference needs a timing from the syscall probe; `check` says why there is none"};
}

std::string to_reference_file(const model::Reference& reference) {
  Json probes;
  for (const auto& [name, timing] : reference.probes) {
    probes[name] = {{"seconds", timing.typical.count()},
                    {"quiet_seconds", timing.quiet.count()},
                    {"cycle_seconds", timing.cycle ? Json(timing.cycle->count()) : Json()},
                    {"quiet_cycle_seconds", timing.quiet_cycle ? Json(timing.quiet_cycle->count()) : Json()}};
  }
  const auto& cpu = reference.processor;
  return to_text({{format_key, format_version},
                  {"kernel", reference.kernel},
                  {"seccomp", reference.seccomp},
                  {"cpu",
                   {{"vendor", or_null(cpu.vendor)},
                    {"model_name", or_null(cpu.model_name)},
                    {"family", or_null(cpu.family)},
                    {"model", or_null(cpu.model)},
                    {"stepping", or_null(cpu.stepping)},
                    {"microcode", or_null(cpu.microcode)},
                    {"hypervisor", or_null(cpu.hypervisor)}}},
                  {"probes", probes}});
}

model::Reference parse_reference(std::string_view text) {
  const auto document = formats::parse_json(text);
  formats::require_format(document, format_key, format_version, "check --format reference");

  const auto cpu = formats::required(formats::field<formats::JsonInput>(document, "cpu"), "cpu");
  model::Reference reference{.processor = {.vendor = formats::field<std::string>(cpu, "vendor"),
                                           .model_name = formats::field<std::string>(cpu, "model_name"),
                                           .microcode = formats::field<std::string>(cpu, "microcode"),
                                           .family = formats::number_field(cpu, "family"),
                                           .model = formats::number_field(cpu, "model"),
                                           .stepping = formats::number_field(cpu, "stepping"),
                                           .hypervisor = formats::field<bool>(cpu, "hypervisor")},
                             .kernel = formats::required(formats::field<std::string>(document, "kernel"), "kernel"),
                             .seccomp = formats::field<bool>(document, "seccomp").value_or(false)};
  const auto probes = formats::required(formats::field<formats::JsonInput>(document, "probes"), "probes");
  formats::required(formats::field<formats::JsonInput>(probes, model::probe::syscall), model::probe::syscall);
  for (const auto* name : model::probe::with_floors) {
    const auto probe = formats::field<formats::JsonInput>(probes, name);
    if (!probe) continue;
    reference.probes[name] = {.typical = formats::required(time_field(*probe, "seconds"), "seconds"),
                              .quiet = formats::required(time_field(*probe, "quiet_seconds"), "quiet_seconds"),
                              .cycle = time_field(*probe, "cycle_seconds"),
                              .quiet_cycle = time_field(*probe, "quiet_cycle_seconds")};
  }
  return reference;
}

model::Reference read_reference(const std::filesystem::path& path) {
  return formats::naming_file(path, [&] { return parse_reference(os::read_file(path)); });
}

}  // namespace exporter
