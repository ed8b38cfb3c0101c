#include "exporter/files/check_file.hpp"

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "model/tracker.hpp"

namespace exporter {
namespace {

constexpr std::size_t most_flaws_in_check = 256;
constexpr double shortest_time_in_check = 1e-15;

void require_ungarbled(bool holds, std::string_view what) {
  if (!holds) throw base::ParseError{fmt::format("{}, so the file is damaged; write it again on that host", what)};
}

// check makes each of these printable before it writes it.
std::optional<std::string> line_in_check(const formats::JsonInput& object, const std::string& name) {
  auto text = formats::field<std::string>(object, name);
  require_ungarbled(!text || base::to_printable(*text) == *text, "\"" + name + "\" has control characters");
  return text;
}

// The state is worked out again from the kernel's line. The file's own word for it shows whether that line is whole.
model::Vulnerability flaw_in_check(const std::string& name, const formats::JsonInput& entry) {
  const auto status = line_in_check(entry, "status");
  require_ungarbled(entry.contains("status"), "a flaw has no \"status\"");
  auto flaw = model::parse_status(name, status.value_or(""));
  if (const auto word = formats::field<std::string>(entry, "state")) {
    const auto state = base::named<model::State>(*word);
    // An older version may not have known the wording, or may have judged a partial mitigation otherwise.
    const auto is_clear = [](model::State one) { return one == model::State::not_affected; };
    const bool agrees = state == model::State::unknown ||
                        (state && flaw.state != model::State::unknown && is_clear(*state) == is_clear(flaw.state));
    require_ungarbled(agrees, R"(a flaw's "state" does not fit its "status")");
  }
  return flaw;
}

bool is_kernel_release(std::string_view text) {
  const auto [major, rest] = base::cut(text, '.');
  return base::to_number<unsigned>(major) && base::to_number<unsigned>(rest.substr(0, 1));
}

model::Processor processor_in_check(const formats::JsonInput& document) {
  const auto cpu = formats::required(formats::field<formats::JsonInput>(document, "cpu"), "cpu");
  const auto model_name = formats::field<std::string>(cpu, "model_name");
  const auto mechanisms =
      formats::field<std::set<std::string>>(document, "mechanisms").value_or(std::set<std::string>{});
  return {.vendor = formats::field<std::string>(cpu, "vendor"),
          .model_name = model_name,
          .family = formats::number_field(cpu, "family"),
          .model = formats::number_field(cpu, "model"),
          .stepping = formats::number_field(cpu, "stepping"),
          .pcid = formats::field<bool>(cpu, "pcid"),
          .hypervisor = formats::field<bool>(cpu, "hypervisor"),
          .smt = formats::field<bool>(cpu, "smt"),
          .smt_control = formats::field<std::string>(cpu, "smt_control"),
          .is_arm = model_name.value_or("").starts_with("Arm"),
          .pti_flag = mechanisms.contains("pti"),
          .features = formats::field<std::set<std::string>>(cpu, "features"),
          .threads_per_core = formats::field<double>(cpu, "threads_per_core")};
}

model::Kernel kernel_in_check(const formats::JsonInput& document, const std::string& release) {
  model::Kernel kernel{.release = release,
                       .boot_flags = formats::field<std::vector<std::string>>(document, "boot_flags"),
                       .unprivileged_ebpf = formats::field<bool>(document, "unprivileged_ebpf")};
  const auto options =
      formats::field<formats::JsonInput>(document, "kernel_options").value_or(formats::JsonInput::object());
  for (const auto& [option, name] : base::table_of<model::KernelOption>) {
    if (const auto is_on = formats::field<bool>(options, std::string{name})) kernel.options[option] = *is_on;
  }
  return kernel;
}

model::Vulnerabilities flaws_in_check(const formats::JsonInput& document) {
  const auto lines = formats::field<formats::JsonInput>(document, "vulnerabilities");
  if (!lines || !lines->is_object())
    throw base::ParseError{"it was not written by `check --format json` or by `diagnose`"};
  if (lines->size() > most_flaws_in_check) throw base::ParseError{"it lists more than 256 flaws"};
  model::Vulnerabilities flaws;
  for (const auto& [name, flaw] : lines->items()) {
    require_ungarbled(!name.empty() && base::to_printable(name) == name, "a flaw has no readable name");
    flaws[name] = flaw_in_check(name, flaw);
  }
  return flaws;
}

// A probe that measures a difference may have found none.
model::Timings timings_in_check(const formats::JsonInput& document) {
  model::Timings timings;
  const auto probes = formats::field<formats::JsonInput>(document, "probes").value_or(formats::JsonInput::object());
  require_ungarbled(probes.is_object(), "\"probes\" is not an object");
  for (const auto& [name, probe] : probes.items()) {
    if (name == model::probe::fsync) continue;  // a disk may take any time, and no price rests on it
    const auto time_of = [&probe = probe](const char* key) -> std::optional<base::Seconds> {
      const auto seconds = formats::field<double>(probe, key);
      require_ungarbled(!seconds || (*seconds >= 0 && *seconds < 1), "a probe's time is impossible");
      return seconds >= shortest_time_in_check ? std::optional{base::Seconds{*seconds}} : std::nullopt;
    };
    if (!time_of("seconds") || !time_of("quiet_seconds")) continue;
    timings.probes[name].by_core_type = {
        {.typical = *time_of("seconds"), .quiet = *time_of("quiet_seconds"), .cycle = time_of("cycle_seconds")}};
  }
  return timings;
}

}  // namespace

model::Snapshot host_in_check(const formats::JsonInput& document) {
  model::Readings readings;
  readings.vulnerabilities = flaws_in_check(document);
  readings.processor = processor_in_check(document);
  if (const auto release = line_in_check(document, "kernel")) {
    require_ungarbled(is_kernel_release(*release), "\"kernel\" is not a release of Linux");
    readings.kernel = kernel_in_check(document, *release);
  }
  auto snapshot = model::state_in(std::move(readings));
  snapshot.timings = timings_in_check(document);
  if (const auto load = formats::field<formats::JsonInput>(document, "load")) {
    snapshot.cpu.emplace().online_cpus = formats::number_field(*load, "cpus");
    require_ungarbled(snapshot.cpu->online_cpus != 0, "\"cpus\" is 0");
  }
  return snapshot;
}

}  // namespace exporter
