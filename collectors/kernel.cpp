#include "collectors/kernel.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/attempt.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "collectors/kernel_options.hpp"
#include "collectors/last_parse.hpp"
#include "os/kernel_file.hpp"

namespace collectors {
namespace {

constexpr std::size_t most_live_patches = 1024;
constexpr auto clock_folder = "devices/system/clocksource/clocksource0";

// From Linux's kernel-parameters.txt, and Red Hat's and Oracle's kernels.
constexpr std::string_view mitigation_flags =
    "mitigations nosmt pti nopti kpti nopcid noinvpcid clearcpuid "
    "nospectre_v1 spectre_v2 nospectre_v2 spectre_v2_user spectre_v2_heuristics spectre_bhi nospectre_bhb "
    "noibrs noibpb retbleed spec_rstack_overflow indirect_target_selection vmscape "
    "spec_store_bypass_disable nospec_store_bypass_disable ssbd l1tf l1d_flush "
    "mds tsx tsx_async_abort mmio_stale_data srbds gather_data_sampling reg_file_data_sampling tsa "
    "kvm.nx_huge_pages kvm_intel.vmentry_l1d_flush kvm.mitigate_smt_rsb dis_ucode_ldr "
    "no_rfi_flush no_entry_flush no_uaccess_flush no_stf_barrier stf_barrier nobp nospec expoline";

// Splits as the kernel does: at spaces outside double quotes, which are dropped.
std::vector<std::string> parameters_in(std::string_view cmdline) {
  std::vector<std::string> parameters{""};
  bool quoted = false;
  for (const char letter : cmdline) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted || base::whitespace.find(letter) == std::string_view::npos) {
      parameters.back() += letter;
    } else {
      parameters.emplace_back();
    }
  }
  return parameters;
}

bool is_about_mitigations(std::string_view parameter) {
  static const auto known = base::words(mitigation_flags);
  std::string name{base::cut(parameter, '=').first};
  std::ranges::replace(name, '-', '_');
  return std::ranges::find(known, name) != known.end();
}

std::vector<std::string> enabled_live_patches(const std::filesystem::path& folder) {
  if (!os::path_exists(folder)) return {};
  std::vector<std::string> enabled;
  for (const auto& name : os::list_folder(folder, most_live_patches)) {
    const auto state = os::read_optional_file(folder / name / "enabled");
    if (!state || base::trim(*state) != "0") enabled.push_back(base::to_printable(name));
  }
  return enabled;
}

std::optional<std::vector<std::string>> clock_sources_in(os::KernelFile& file) {
  std::string text;
  // A sandbox may deny the file. The clock source is then unknown, and the rest of the kernel's facts still hold.
  std::ignore = base::attempt([&] { text = file.read_optional().value_or(""); });
  std::vector<std::string> names;
  for (const auto name : base::words(text)) {
    // The same counter has this name until it is calibrated, which must not look like a patch.
    names.push_back(name == "tsc-early" ? "tsc" : base::to_printable(name));
  }
  return names.empty() ? std::nullopt : std::optional{names};
}

}  // namespace

std::vector<std::string> parse_boot_flags(std::string_view cmdline) {
  std::vector<std::string> flags;
  for (const auto& parameter : parameters_in(base::to_printable(cmdline))) {
    if (parameter == "--") break;  // the rest is for init
    if (!is_about_mitigations(parameter)) continue;
    std::erase(flags, parameter);  // order matters, as a later flag overrides an earlier one
    flags.push_back(parameter);
  }
  return flags;
}

Collector kernel(const Options& options) {
  return [release_file = os::KernelFile{options.procfs / "sys/kernel/osrelease"},
          build_file = os::KernelFile{options.procfs / "sys/kernel/version"},
          cmdline = os::KernelFile{options.procfs / "cmdline"}, live_patches = options.sysfs / "kernel/livepatch",
          ebpf_switch = os::KernelFile{options.procfs / "sys/kernel/unprivileged_bpf_disabled"},
          current_clock = os::KernelFile{options.sysfs / clock_folder / "current_clocksource"},
          available_clocks = os::KernelFile{options.sysfs / clock_folder / "available_clocksource"},
          flags = LastParse<std::vector<std::string>>{}, built_with = LastParse<model::KernelOptions>{},
          options](model::Readings& readings) mutable {
    const auto release = release_file.read();
    if (base::lines(release).size() != 1) throw base::ParseError{"sys/kernel/osrelease is not one line of text"};
    auto& found = readings.kernel.emplace(model::Kernel{.release = std::string{base::trim(release)}});
    found.boot_flags = flags.of(cmdline.read(), parse_boot_flags);
    const auto build = base::to_printable(build_file.read_optional().value_or(""));
    if (!base::trim(build).empty()) found.build = base::trim(build);
    found.live_patches = enabled_live_patches(live_patches);
    found.options = built_with.of(found.release, [&](const auto& name) { return read_kernel_options(options, name); });
    if (const auto is_disabled = ebpf_switch.read_optional()) found.unprivileged_ebpf = base::trim(*is_disabled) == "0";
    if (const auto names = clock_sources_in(current_clock); names && names->size() == 1)
      found.clock_source = names->front();
    found.available_clock_sources = clock_sources_in(available_clocks);
  };
}

}  // namespace collectors
