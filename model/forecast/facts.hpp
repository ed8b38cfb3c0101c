#pragma once

#include <map>
#include <utility>
#include <variant>

#include "model/forecast/flaws.hpp"

// What the kernel goes by when it chooses its mitigations. The rules try both values of a fact that is not known.
namespace model {

enum class Hidden {
  has_siblings,  // unless a boot flag takes them
  smt_off_by_hand,
  tsx_control,
  srbds_needs_tsx,
  srso_spares_kernel,   // SRSO_USER_KERNEL_NO
  srso_spares_host,     // BTB_CTX_ISOLATION
  reduces_speculation,  // SRSO_BP_SPEC_REDUCE
  prefers_stibp_always,
  returns_use_other_predictors,  // RRSBA, and no way to turn it off
  bhi_control,
  unprivileged_ebpf,
  unsaid_defences_count,  // against a flaw that the kernel was told to ignore, or is too old to know

  // These follow from a mainline kernel's version, but vendors carry changes back.
  ssbd_under_seccomp,      // by default, as it was until Linux 5.16
  stibp_under_seccomp,     // the same
  knows_stuffing,          // 6.2
  srso_in_first_words,     // the lines of before 6.7
  ibrs_drops_stibp,        // CVE-2023-1998, until 6.3
  srso_ibpb_skips_vmexit,  // until 6.14, spec_rstack_overflow=ibpb has no IBPB on VMEXIT (commit 318e8c339c9a)
  pti_overrules_off,       // pti=on beside mitigations=off
  chooses_in_stages,       // 6.16: each flaw's choice is made, and then updated for the others'
  claims_unused_ibrs,      // 6.16, until fixes to 6.17: Retbleed's line names IBRS even where it is off
  has_attack_vectors,      // 6.17
  flags_overrule_off,      // 6.18, and in part 6.17: a flaw's own flag beside mitigations=off
  vmscape_follows_guests,  // 6.18
  bhi_off_without_guests,  // CVE-2026-99745: no_guest_host also drops what guards the kernel
  knows_later_flags,       // those with a version above its own
  knows_vendors_flags,     // noibrs and noibpb

  has_the_rest,  // stands for several facts at once; see boot.hpp
};

enum class OfFlaw { affects_cpu, has_microcode };

using Fact = std::variant<Hidden, KernelOption, std::pair<OfFlaw, Flaw>>;
using Assumptions = std::map<Fact, bool>;

constexpr Fact affected_by(Flaw flaw) { return std::pair{OfFlaw::affects_cpu, flaw}; }
constexpr Fact microcode_for(Flaw flaw) { return std::pair{OfFlaw::has_microcode, flaw}; }

}  // namespace model
