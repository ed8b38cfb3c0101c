#include "model/forecast/boot_state.hpp"

namespace model {
namespace {

constexpr auto clears_buffers = "Mitigation: Clear CPU buffers";
constexpr auto clears_buffers_in_vain = "Vulnerable: Clear CPU buffers attempted, no microcode";

// Every CPU that can turn TSX off is affected by TAA, or else TSX has no bearing on it.
bool has_tsx(BootState& state) {
  if (!state.is_affected(Flaw::taa) || !state.assumes(Hidden::tsx_control)) return state.host.has("rtm");
  const auto choice = state.given("tsx");
  return choice ? choice == Choice::on : state.assumes(KernelOption::tsx_on);
}

// One instruction serves four flaws, so while any of them asks for it, all four are mitigated.
std::set<Flaw> flaws_with_buffers_cleared(BootState& state) {
  using enum Flaw;
  const bool has_taa = state.is_affected(taa) && has_tsx(state);
  const bool on_every_return = state.mitigates(mds) || (has_taa && state.mitigates(taa)) ||
                               ((state.is_affected(mds) || has_taa) && state.mitigates(mmio)) ||
                               (state.mitigates(rfds) && state.assumes(microcode_for(rfds)));
  std::set<Flaw> cleared;
  for (const auto flaw : {mds, taa, mmio, rfds}) {
    if ((flaw == taa ? has_taa : state.is_affected(flaw)) && (on_every_return || state.mitigates(flaw)))
      cleared.insert(flaw);
  }
  return cleared;
}

std::string smt_clause(const BootState& state, bool is_safe = false) {
  if (state.host.is_guest()) return "; SMT Host state unknown";
  if (!state.result.smt) return "; SMT disabled";
  return is_safe ? "; SMT mitigated" : "; SMT vulnerable";
}

const char* srbds_line(BootState& state) {
  const bool is_off = !state.mitigates(Flaw::srbds);
  // If the attack vectors leave the mitigation off, the kernel makes none of the checks below.
  if (is_off && !state.given(Flaw::srbds) && state.assumes(Hidden::has_attack_vectors)) return "Vulnerable";
  if (!has_tsx(state) && state.assumes(Hidden::srbds_needs_tsx)) return "Mitigation: TSX disabled";
  if (state.host.is_guest()) return "Unknown: Dependent on hypervisor status";
  if (!state.assumes(microcode_for(Flaw::srbds))) return "Vulnerable: No microcode";
  return is_off ? "Vulnerable" : "Mitigation: Microcode";
}

std::string tsa_line(BootState& state) {
  auto choice = state.chosen(Flaw::tsa);
  if (choice == Choice::automatic) {
    if (!state.guards(Attack::guest_host) && !state.guards(Attack::guest_guest)) choice = Choice::users_only;
    if (!state.guards(Attack::user_kernel) && !state.guards(Attack::user_user)) choice = Choice::guests_only;
  }
  if (choice == Choice::off) return "Vulnerable";
  // In older kernels a guest clears buffers in case its host has the microcode.
  if (!state.assumes(microcode_for(Flaw::tsa)))
    return state.assumes(Hidden::chooses_in_stages) ? "Vulnerable: No microcode" : clears_buffers_in_vain;
  const std::string line = clears_buffers;
  if (choice == Choice::users_only) return line + ": user/kernel boundary";
  return choice == Choice::guests_only ? line + ": VM" : line;
}

}  // namespace

void choose_buffer_clearing(BootState& state) {
  using enum Flaw;
  const auto& host = state.host;
  const auto cleared = flaws_with_buffers_cleared(state);
  for (const auto flaw : cleared) {
    if (flaw != rfds && (flaw != mds || !host.has("msbds_only"))) state.turn_smt_off_if_asked(flaw);
  }
  const auto clearing = [&](bool has_microcode, bool is_safe_with_smt = false) {
    return (has_microcode ? clears_buffers : clears_buffers_in_vain) + smt_clause(state, is_safe_with_smt);
  };
  const auto clearing_or_none = [&](Flaw flaw) {
    return cleared.contains(flaw) ? clearing(state.assumes(microcode_for(flaw))) : "Vulnerable";
  };

  state.say(mds, [&] {
    if (cleared.contains(mds)) return clearing(host.has("md_clear"), host.has("msbds_only"));
    return "Vulnerable" + (host.has("msbds_only") && !host.is_guest() ? "; SMT vulnerable" : smt_clause(state));
  });
  state.say(taa, [&] { return has_tsx(state) ? clearing_or_none(taa) : "Mitigation: TSX disabled"; });
  state.say(mmio, [&] { return clearing_or_none(mmio); });
  state.say(rfds, [&] {
    if (!cleared.contains(rfds)) return "Vulnerable";
    return state.assumes(microcode_for(rfds)) ? "Mitigation: Clear Register File" : "Vulnerable: No microcode";
  });
  state.say(srbds, [&] { return srbds_line(state); });
  state.say(tsa, [&] { return tsa_line(state); });
}

}  // namespace model
