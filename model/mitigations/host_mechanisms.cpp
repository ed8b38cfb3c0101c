#include "model/mitigations/host_mechanisms.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/mitigations/defences.hpp"

// The rules are those of Linux's arch/x86/kernel/cpu/bugs.c and arch/arm64/kernel/proton-pack.c.
namespace model {
namespace {

Vulnerability* flaw_named(Vulnerabilities& flaws, const std::string& name) {
  const auto found = flaws.find(name);
  return found == flaws.end() ? nullptr : &found->second;
}

bool has_boot_flag(const MechanismClues& clues, std::initializer_list<std::string_view> wanted) {
  return clues.boot_flags && std::ranges::find_first_of(*clues.boot_flags, wanted) != clues.boot_flags->end();
}

// An empty `is_active` leaves the mechanism undecided.
void decide(Mechanisms& mechanisms, Mechanism mechanism, std::optional<bool> is_active) {
  const auto was_listed = mechanisms.active.erase(mechanism) + mechanisms.undecided.erase(mechanism) > 0;
  if (is_active != false) {
    (is_active ? mechanisms.active : mechanisms.undecided).insert(mechanism);
    mechanisms.free_per_call = false;
  } else if (was_listed) {
    mechanisms.free_per_call = mechanisms.names_none();
  }
}

// Page tables are isolated on an unaffected CPU too when a boot flag asks, and on Arm to protect KASLR.
void settle_pti(Vulnerabilities& flaws, const MechanismClues& clues) {
  auto* const meltdown = flaw_named(flaws, "meltdown");
  if (meltdown == nullptr || meltdown->state != State::not_affected) return;
  const bool may_be_forced = clues.is_arm ? !has_boot_flag(clues, {"kpti=0", "kpti=off"})
                                          : has_boot_flag(clues, {"pti=on", "kpti=1", "kpti=on"});
  // Some vendors' kernels never show the flag, so its absence says nothing.
  if (clues.pti_flag == true) {
    decide(meltdown->mechanisms, Mechanism::pti, true);
  } else if (may_be_forced) {
    decide(meltdown->mechanisms, Mechanism::pti, std::nullopt);
  }
}

// Without the microcode only a guest clears buffers, in case its host has it.
void settle_tsa(Vulnerabilities& flaws, const MechanismClues& clues) {
  auto* const tsa = flaw_named(flaws, "tsa");
  if (tsa != nullptr && line_asserts(*tsa, "attempted")) decide(tsa->mechanisms, Mechanism::verw, clues.hypervisor);
}

// Unless MDS or TAA affects the CPU too, buffers are cleared only on entering a guest.
void settle_mmio(Vulnerabilities& flaws) {
  auto* const mmio = flaw_named(flaws, "mmio_stale_data");
  const auto is_ruled_out = [&](const std::string& name) {
    const auto* flaw = flaw_named(flaws, name);
    return flaw != nullptr && (flaw->state == State::not_affected || line_asserts(*flaw, "tsx disabled"));
  };
  if (mmio != nullptr && line_asserts(*mmio, "clear cpu buffers") && is_ruled_out("mds") &&
      is_ruled_out("tsx_async_abort")) {
    decide(mmio->mechanisms, Mechanism::verw, false);
  }
}

// Linux 6.16 has Retbleed's line name IBRS even where Spectre v2's, which alone turns it on, has chosen otherwise. Only
// kernels that part their clauses with semicolons are that new.
void settle_retbleed(Vulnerabilities& flaws) {
  auto* const retbleed = flaw_named(flaws, "retbleed");
  const auto* const spectre_v2 = flaw_named(flaws, "spectre_v2");
  const auto uses_ibrs = [](const Vulnerability& flaw) {
    return flaw.mechanisms.active.contains(Mechanism::ibrs) || flaw.mechanisms.active.contains(Mechanism::eibrs);
  };
  if (retbleed == nullptr || spectre_v2 == nullptr || !uses_ibrs(*retbleed) || uses_ibrs(*spectre_v2)) return;
  if (base::contains(spectre_v2->status, "; IBPB: ")) *retbleed = {retbleed->status, State::vulnerable};
}

// Arm prints "via prctl" even when it is forced on. Of flags that disagree the last counts, and the order is not kept.
void settle_ssbd(Vulnerabilities& flaws, const MechanismClues& clues) {
  auto* const bypass = flaw_named(flaws, "spec_store_bypass");
  if (bypass == nullptr || bypass->state != State::mitigated) return;
  if (!clues.is_arm || !has_boot_flag(clues, {"ssbd=force-on"})) return;
  const bool is_disputed = has_boot_flag(clues, {"ssbd=kernel"});
  decide(bypass->mechanisms, Mechanism::ssbd_always, is_disputed ? std::nullopt : std::optional{true});
}

}  // namespace

MechanismClues MechanismClues::from(const std::optional<Processor>& processor, const std::optional<Kernel>& kernel) {
  const auto cpu = processor.value_or(Processor{});
  return {cpu.is_arm, cpu.hypervisor, cpu.smt, cpu.pti_flag, kernel ? kernel->boot_flags : std::nullopt};
}

Mechanisms settle_mechanisms(Vulnerabilities& flaws, const MechanismClues& clues) {
  settle_pti(flaws, clues);
  settle_tsa(flaws, clues);
  settle_mmio(flaws);
  settle_retbleed(flaws);
  settle_ssbd(flaws, clues);

  Mechanisms all;
  for (auto& [name, flaw] : flaws) {
    // The line names the mode that was chosen, but the bit is set only while there are siblings.
    if (clues.smt == false) decide(flaw.mechanisms, Mechanism::stibp_always, false);
    all.merge(flaw.mechanisms);
  }
  return all;
}

}  // namespace model
