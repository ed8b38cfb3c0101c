#include "collectors/kernel_options.hpp"

#include "base/attempt.hpp"
#include "base/text.hpp"
#include "formats/gzip.hpp"
#include "os/file.hpp"

namespace collectors {
namespace {

using model::KernelOption;

constexpr std::size_t largest_config = std::size_t{2} << 20U;
constexpr std::size_t largest_kallsyms = std::size_t{64} << 20U;

// Every x86 config has this near its end, so a file that has it was not cut short.
constexpr std::string_view late_option = "CONFIG_HAVE_ARCH_KGDB";

constexpr auto former_option_names = std::to_array<base::Named<KernelOption>>({
    {KernelOption::pti, "CONFIG_PAGE_TABLE_ISOLATION"},
    {KernelOption::retpolines, "CONFIG_RETPOLINE"},
    {KernelOption::ibrs_entry, "CONFIG_CPU_IBRS_ENTRY"},
    {KernelOption::ibpb_entry, "CONFIG_CPU_IBPB_ENTRY"},
    {KernelOption::untrained_returns, "CONFIG_CPU_UNRET_ENTRY"},
    {KernelOption::safe_ret, "CONFIG_CPU_SRSO"},
    {KernelOption::call_depth_tracking, "CONFIG_CALL_DEPTH_TRACKING"},
    {KernelOption::bhi, "CONFIG_SPECTRE_BHI_ON"},
    {KernelOption::gds_force, "CONFIG_GDS_FORCE_MITIGATION"},
});

constexpr auto proving_symbols = std::to_array<base::Named<KernelOption>>({
    {KernelOption::pti, "pti_finalize"},
    {KernelOption::retpolines, "retpoline_module_ok"},
    {KernelOption::untrained_returns, "retbleed_untrain_ret"},
    {KernelOption::safe_ret, "srso_alias_safe_ret"},
    {KernelOption::call_depth_tracking, "call_depth_return_thunk"},
    {KernelOption::call_depth_tracking, "__x86_return_skl"},
    {KernelOption::its, "its_return_thunk"},
    {KernelOption::kvm, "kvm_set_posted_intr_wakeup_handler"},
});

std::optional<KernelOption> option_named(std::string_view name) {
  const auto* const former = std::ranges::find(former_option_names, name, &base::Named<KernelOption>::name);
  return former == former_option_names.end() ? base::named<KernelOption>(name) : former->value;
}

// A whole config leaves out the options that the kernel is too old for, and those whose dependencies are off.
void add_unlisted_options(model::KernelOptions& options) {
  using enum KernelOption;
  for (const auto option : {call_depth_tracking, its, gds_force, tsx_on, kvm}) options.try_emplace(option, false);
  // Until Linux 6.12 these flaws had no option, and were always mitigated.
  for (const auto option : {spectre_v1, spectre_v2, retbleed, mds, taa, mmio, ssb, l1tf, srbds, gds})
    options.try_emplace(option, true);
}

std::string gunzipped(std::string_view packed, std::size_t limit) {
  auto text = formats::gunzip(packed, limit);
  return text ? std::move(*text) : throw base::ParseError{"it cannot be unpacked"};
}

model::KernelOptions options_in_file(const std::filesystem::path& path) {
  if (path.filename() == "kallsyms") return options_among_symbols(os::read_file(path, largest_kallsyms));
  const auto text = os::read_file(path, largest_config);
  return parse_kernel_config(path.extension() == ".gz" ? gunzipped(text, largest_config) : text);
}

}  // namespace

model::KernelOptions parse_kernel_config(std::string_view config) {
  constexpr std::string_view unset = " is not set";
  model::KernelOptions options;
  bool is_whole = false;
  for (const auto line : base::lines(config)) {
    auto [name, value] = base::cut(line, '=');
    if (line.starts_with("# CONFIG_") && line.ends_with(unset)) {
      name = line.substr(2, line.size() - unset.size() - 2);
      value = "n";
    }
    is_whole = is_whole || name == late_option;
    if (value != "y" && value != "m" && value != "n") continue;
    if (const auto option = option_named(name)) options[*option] = value != "n";
  }
  if (is_whole) add_unlisted_options(options);
  return options;
}

model::KernelOptions options_among_symbols(std::string_view kallsyms) {
  model::KernelOptions options;
  for (const auto& [option, symbol] : proving_symbols) {
    if (base::contains(kallsyms, " " + std::string{symbol} + "\n")) options[option] = true;
  }
  return options;
}

std::string to_kernel_config(const model::KernelOptions& options) {
  std::string config;
  for (const auto& [option, is_on] : options) config.append(base::name_of(option)).append(is_on ? "=y\n" : "=n\n");
  return config;
}

model::KernelOptions read_kernel_options(const Options& options, const std::string& release) {
  const auto root = (options.procfs / "..").lexically_normal();  // a container may have the host's under /host
  for (const auto& path : {options.procfs / "config.gz", root / "boot" / ("config-" + release),
                           root / "lib/modules" / release / "config", options.procfs / "kallsyms"}) {
    model::KernelOptions found;
    if (base::attempt([&] { found = options_in_file(path.lexically_normal()); }).is_up() == true && !found.empty())
      return found;
  }
  return {};
}

}  // namespace collectors
