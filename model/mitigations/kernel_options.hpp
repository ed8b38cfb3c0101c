#pragma once

#include <map>

#include "base/names.hpp"

namespace model {

// The options of a kernel's build that its choice of mitigations goes by.
enum class KernelOption {
  // The code of a defence is there.
  pti,
  retpolines,
  ibrs_entry,
  ibpb_entry,
  untrained_returns,
  safe_ret,
  call_depth_tracking,
  its,
  // A flaw is mitigated unless a boot flag says otherwise.
  spectre_v1,
  spectre_v2,
  bhi,
  retbleed,
  mds,
  taa,
  mmio,
  rfds,
  tsa,
  ssb,
  l1tf,
  srbds,
  gds,
  vmscape,
  // Other defaults.
  gds_force,
  tsx_on,
  kvm,
};

// The names are those of arch/x86/Kconfig since Linux 6.9.
constexpr auto names_of(KernelOption /*tag*/) {
  using enum KernelOption;
  return std::to_array<base::Named<KernelOption>>({{pti, "CONFIG_MITIGATION_PAGE_TABLE_ISOLATION"},
                                                   {retpolines, "CONFIG_MITIGATION_RETPOLINE"},
                                                   {ibrs_entry, "CONFIG_MITIGATION_IBRS_ENTRY"},
                                                   {ibpb_entry, "CONFIG_MITIGATION_IBPB_ENTRY"},
                                                   {untrained_returns, "CONFIG_MITIGATION_UNRET_ENTRY"},
                                                   {safe_ret, "CONFIG_MITIGATION_SRSO"},
                                                   {call_depth_tracking, "CONFIG_MITIGATION_CALL_DEPTH_TRACKING"},
                                                   {its, "CONFIG_MITIGATION_ITS"},
                                                   {spectre_v1, "CONFIG_MITIGATION_SPECTRE_V1"},
                                                   {spectre_v2, "CONFIG_MITIGATION_SPECTRE_V2"},
                                                   {bhi, "CONFIG_MITIGATION_SPECTRE_BHI"},
                                                   {retbleed, "CONFIG_MITIGATION_RETBLEED"},
                                                   {mds, "CONFIG_MITIGATION_MDS"},
                                                   {taa, "CONFIG_MITIGATION_TAA"},
                                                   {mmio, "CONFIG_MITIGATION_MMIO_STALE_DATA"},
                                                   {rfds, "CONFIG_MITIGATION_RFDS"},
                                                   {tsa, "CONFIG_MITIGATION_TSA"},
                                                   {ssb, "CONFIG_MITIGATION_SSB"},
                                                   {l1tf, "CONFIG_MITIGATION_L1TF"},
                                                   {srbds, "CONFIG_MITIGATION_SRBDS"},
                                                   {gds, "CONFIG_MITIGATION_GDS"},
                                                   {vmscape, "CONFIG_MITIGATION_VMSCAPE"},
                                                   {gds_force, "CONFIG_MITIGATION_GDS_FORCE"},
                                                   {tsx_on, "CONFIG_X86_INTEL_TSX_MODE_ON"},
                                                   {kvm, "CONFIG_KVM"}});
}

// An option that is not known is absent.
using KernelOptions = std::map<KernelOption, bool>;

}  // namespace model
