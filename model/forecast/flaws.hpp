#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/names.hpp"
#include "model/mitigations/kernel_options.hpp"

namespace model {

// Who attacks whom. These are the kernel's attack vectors, under its names.
enum class Attack { user_kernel, user_user, guest_host, guest_guest, cross_thread };
constexpr auto names_of(Attack /*tag*/) {
  using enum Attack;
  return std::to_array<base::Named<Attack>>({{user_kernel, "user_kernel"},
                                             {user_user, "user_user"},
                                             {guest_host, "guest_host"},
                                             {guest_guest, "guest_guest"},
                                             {cross_thread, "cross_thread"}});
}

// What has a boot flag of its own. Three of these share the file spectre_v2.
enum class Flaw {
  meltdown,
  spectre_v1,
  spectre_v2,
  spectre_v2_user,
  bhi,
  retbleed,
  srso,
  its,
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
  multihit,
  l1d_snooping,
  kaslr_leaks,
};

struct FlawRow {
  Flaw value;
  std::string_view name;
  std::string_view file;               // in the vulnerabilities folder
  std::array<bool, 5> attacks;         // in the order of Attack
  std::optional<KernelOption> option;  // without which it is not mitigated by default

  [[nodiscard]] constexpr bool allows(Attack attack) const { return attacks.at(static_cast<std::size_t>(attack)); }
};

// The attacks are those of the summary table in Linux's Documentation/admin-guide/hw-vuln/attack_vector_controls.rst.
// It leaves out iTLB multihit, by which a guest stops its host, and the snooping that l1d_flush.rst describes, which
// has no file. Nor have the leaks that PTI was first made for, by Documentation/arch/x86/pti.rst.
// That VMSCAPE also works across threads is from vmscape.rst.
constexpr auto names_of(Flaw /*tag*/) {
  using enum Flaw;
  using Built = KernelOption;
  constexpr std::array on_programs{false, true, false, false, false};
  constexpr std::array on_kernel{true, false, false, false, false};
  constexpr std::array on_host{false, false, true, false, false};
  constexpr std::array upwards{true, false, true, false, false};
  constexpr std::array upwards_and_threads{true, false, true, false, true};
  constexpr std::array but_threads{true, true, true, true, false};
  constexpr std::array every_way{true, true, true, true, true};
  return std::to_array<FlawRow>({
      {meltdown, "Meltdown", "meltdown", on_kernel, Built::pti},
      {spectre_v1, "Spectre v1", "spectre_v1", on_kernel, Built::spectre_v1},
      {spectre_v2, "Spectre v2", "spectre_v2", upwards, Built::spectre_v2},
      {spectre_v2_user, "Spectre v2 (user)", "spectre_v2", {false, true, false, true, true}, Built::spectre_v2},
      {bhi, "BHI", "spectre_v2", upwards, Built::bhi},
      {retbleed, "Retbleed", "retbleed", upwards_and_threads, Built::retbleed},
      {srso, "SRSO", "spec_rstack_overflow", but_threads},
      {its, "ITS", "indirect_target_selection", upwards, Built::its},
      {mds, "MDS", "mds", every_way, Built::mds},
      {taa, "TAA", "tsx_async_abort", every_way, Built::taa},
      {mmio, "MMIO Stale Data", "mmio_stale_data", every_way, Built::mmio},
      {rfds, "RFDS", "reg_file_data_sampling", but_threads, Built::rfds},
      {tsa, "TSA", "tsa", but_threads, Built::tsa},
      {ssb, "Speculative Store Bypass", "spec_store_bypass", on_programs, Built::ssb},
      {l1tf, "L1TF", "l1tf", upwards_and_threads, Built::l1tf},
      {srbds, "SRBDS", "srbds", but_threads, Built::srbds},
      {gds, "GDS", "gather_data_sampling", every_way, Built::gds},
      {vmscape, "VMSCAPE", "vmscape", {false, false, true, false, true}, Built::vmscape},
      {multihit, "iTLB multihit", "itlb_multihit", on_host},
      {l1d_snooping, "L1 cache snooping", "l1d_flush", on_programs},
      {kaslr_leaks, "leaks of kernel addresses", "kaslr", on_kernel},
  });
}

inline std::string file_of(Flaw flaw) { return std::string{base::row_of(flaw).file}; }

}  // namespace model
