#pragma once

#include <fmt/format.h>

#include "support/host.hpp"

// Hosts in a default boot, with the lines that such machines print.

// As Debian builds its kernels.
inline model::KernelOptions stock_options() {
  using enum model::KernelOption;
  model::KernelOptions options;
  for (const auto option : base::all_of<model::KernelOption>())
    options[option] = option != gds_force && option != tsx_on;
  return options;
}

inline PretendHost skylake_host() {
  PretendHost host{
      .lines = {{"meltdown", "Mitigation: PTI"},
                {"mds", "Mitigation: Clear CPU buffers; SMT vulnerable"},
                {"tsx_async_abort", "Mitigation: Clear CPU buffers; SMT vulnerable"},
                {"retbleed", "Mitigation: IBRS"},
                {"spec_store_bypass", "Mitigation: Speculative Store Bypass disabled via prctl"},
                {"spectre_v2",
                 "Mitigation: IBRS; IBPB: conditional; STIBP: conditional; RSB filling; PBRSB-eIBRS: Not "
                 "affected; BHI: Not affected"}},
      .cpu = x86("GenuineIntel", 6, 85, 4),
      .kernel = {.release = "6.12.0", .boot_flags = std::vector<std::string>{}, .options = stock_options()},
      .probes = timings({{"syscall", steady(800)}, {"tcp_round_trip", steady(16000)}})};
  host.cpu.hypervisor = false;
  host.cpu.smt = true;
  host.cpu.threads_per_core = 2;
  host.cpu.pcid = true;
  host.cpu.features = {"ibrs", "ibpb", "stibp", "ssbd", "md_clear", "rtm"};
  host.profile = profile_of({{"postgres", database_tally(10000)}});
  return host;
}

inline PretendHost ice_lake_host() {
  auto host = skylake_host();
  host.lines = {{"indirect_target_selection", "Mitigation: Aligned branch/return thunks"},
                {"gather_data_sampling", "Mitigation: Microcode"},
                {"retbleed", "Not affected"},
                {"spectre_v1", "Mitigation: usercopy/swapgs barriers and __user pointer sanitization"},
                {"spectre_v2", "Mitigation: Enhanced / Automatic IBRS; IBPB: conditional; BHI: SW loop, KVM: SW loop"}};
  host.cpu.model = 0x6a;
  host.cpu.features = {"ibrs", "ibrs_enhanced", "ibpb", "stibp", "arch_capabilities", "bhi", "its_native_only"};
  host.kernel.release = "6.18.0";
  return host;
}

// Its flags ask for IBRS, which its CPU has a cheaper form of.
inline PretendHost ice_lake_with_legacy_ibrs() {
  auto host = ice_lake_host();
  host.kernel.boot_flags = {"spectre_v2=ibrs"};
  host.kernel.unprivileged_ebpf = false;
  host.lines["spectre_v2"] = "Mitigation: IBRS; IBPB: conditional; STIBP: conditional; BHI: SW loop, KVM: SW loop";
  return host;
}

inline PretendHost zen2_host() {
  auto host = skylake_host();
  host.lines = {{"retbleed", "Mitigation: untrained return thunk; SMT enabled with STIBP protection"},
                {"spec_rstack_overflow", "Mitigation: Safe RET"},
                {"spectre_v2", "Mitigation: Retpolines; IBPB: conditional; STIBP: always-on; RSB filling"},
                {"vmscape", "Mitigation: IBPB before exit to userspace"}};
  host.cpu = x86("AuthenticAMD", 0x17, 0x31, 0);
  host.cpu.hypervisor = false;
  host.cpu.smt = true;
  host.cpu.features = {"ibrs", "ibpb", "stibp", "ssbd"};
  return host;
}

inline PretendHost zen3_host() {
  auto host = skylake_host();
  host.lines = {{"spec_rstack_overflow", "Mitigation: Safe RET"},
                {"spec_store_bypass", "Mitigation: Speculative Store Bypass disabled via prctl"},
                {"spectre_v1", "Mitigation: usercopy/swapgs barriers and __user pointer sanitization"},
                {"spectre_v2", "Mitigation: Retpolines; IBPB: conditional; IBRS_FW; STIBP: disabled; RSB filling"},
                {"tsa", "Mitigation: Clear CPU buffers"}};
  host.cpu = x86("AuthenticAMD", 0x19, 1, 1);
  host.cpu.hypervisor = true;
  host.cpu.smt = false;
  host.cpu.smt_control = "notsupported";
  host.cpu.features = {"ibrs", "ibpb", "stibp", "ssbd"};
  host.kernel.release = "7.3.0";
  return host;
}

using Names = std::set<std::string>;

inline model::Reboot reboot_of(const PretendHost& host, std::string_view flags) {
  return model::reboot_rules_of(host.watch()).with(flags);
}

// As in "BHI:user_kernel". A question mark is for what is not certain, and a tilde for what is still mitigated.
inline Names openings_named(const model::Exposure& exposure) {
  Names names;
  for (const auto& [opening, gap] : exposure.openings) {
    names.insert(fmt::format("{}:{}{}{}", base::name_of(opening.flaw), base::name_of(opening.attack),
                             gap.is_still_mitigated ? "~" : "", gap.is_certain ? "" : "?"));
  }
  return names;
}
