#include "model/forecast/exposure.hpp"

#include "base/text.hpp"

namespace model {
namespace {

// Words that say more than a line's state. Of two that apply, the later counts.
struct Qualifier {
  Flaw flaw;
  std::string_view words;
  std::vector<Attack> attacks;
  Protection protection;
};

const std::vector<Qualifier>& qualifiers() {
  using enum Flaw;
  using enum Attack;
  using enum Protection;
  static const std::vector<Qualifier> all{
      {spectre_v2, "ibrs + retpolines", {user_kernel, guest_host}, further},
      {spectre_v2_user, "ibpb: disabled", {user_user, guest_guest}, none},
      {spectre_v2_user, "ibpb: conditional", {user_user, guest_guest}, partial},
      {spectre_v2_user, "ibpb: always-on", {user_user, guest_guest}, full},
      {spectre_v2_user, "mitigation: enhanced", {cross_thread}, full},
      {spectre_v2_user, "vulnerable: eibrs", {cross_thread}, full},
      {spectre_v2_user, "stibp: disabled", {cross_thread}, none},
      {spectre_v2_user, "stibp: conditional", {cross_thread}, partial},
      {spectre_v2_user, "stibp: forced", {cross_thread}, full},
      {spectre_v2_user, "stibp: always-on", {cross_thread}, full},
      {bhi, "bhi: retpoline", {user_kernel, guest_host}, full},
      {bhi, "bhi: bhi_dis_s", {user_kernel, guest_host}, full},
      {bhi, "bhi: sw loop", {user_kernel, guest_host}, full},
      {bhi, "bhi: vulnerable", {user_kernel, guest_host}, none},
      {bhi, "kvm: sw loop", {guest_host}, full},
      // By kernel-parameters.txt, only IBPB covers short windows of speculation too. Stuffing makes an attack
      // impractical, where IBRS and aligned thunks rule it out.
      {retbleed, "untrained return thunk", {user_kernel, guest_host}, most},
      {retbleed, "stuffing", {user_kernel, guest_host}, most},
      {its, "stuffing", {user_kernel, guest_host}, most},
      {srso, "mitigation: microcode", {user_kernel, guest_host}, none},
      {srso, "microcode, no safe ret", {user_user, guest_guest}, full},
      {srso, "safe ret, no microcode", {user_kernel, guest_host}, full},
      {srso, "no microcode", {user_user, guest_guest}, none},
      {srso, "vmexit only", {user_kernel}, none},
      {srso, "reduced speculation", {user_kernel}, none},
      {its, "kvm: not affected", {user_kernel}, none},
      {tsa, "user/kernel boundary", {guest_host, guest_guest}, none},
      {tsa, "buffers: vm", {user_kernel, user_user}, none},
      {ssb, "via prctl", {user_user}, partial},
      {ssb, "and seccomp", {user_user}, sandboxes_too},
      {l1tf, "vmx: vulnerable", {guest_host, cross_thread}, none},
      {l1tf, "conditional cache flushes", {guest_host}, most},
      {taa, "tsx disabled", {user_kernel, user_user, guest_host, guest_guest, cross_thread}, further},
  };
  return all;
}

// These two flaws have no line of their own, but only a clause in Spectre v2's.
bool is_a_clause(Flaw flaw) { return flaw == Flaw::spectre_v2_user || flaw == Flaw::bhi; }

Protection by_state(const Vulnerability& found, std::string_view line) {
  if (found.state != State::vulnerable) return Protection::full;
  if (line.starts_with("vulnerable;") || line.starts_with("vulnerable,")) return Protection::none;
  return found.mechanisms.active.empty() && !base::contains(line, "attempted") ? Protection::none : Protection::partial;
}

void add_flaw(Protections& protections, const FlawRow& flaw, const Vulnerability& found, bool has_smt) {
  const auto line = base::lowercase(found.status);
  for (const auto attack : base::all_of<Attack>()) {
    if (flaw.allows(attack) && !is_a_clause(flaw.value)) protections[{flaw.value, attack}] = by_state(found, line);
  }
  for (const auto& qualifier : qualifiers()) {
    if (qualifier.flaw != flaw.value || !base::contains(line, qualifier.words)) continue;
    for (const auto attack : qualifier.attacks) protections[{flaw.value, attack}] = qualifier.protection;
  }
  if (!flaw.allows(Attack::cross_thread)) return;
  const Opening across_threads{flaw.value, Attack::cross_thread};
  if (!has_smt) {
    protections[across_threads] = std::max(protections[across_threads], Protection::full);
  } else if (base::contains(line, "smt vulnerable") || base::contains(line, "host state unknown")) {
    protections[across_threads] = Protection::none;
  }
}

}  // namespace

Protections protections_in(std::string_view file, const Vulnerability& found, bool has_smt) {
  Protections protections;
  if (found.state == State::not_affected || found.state == State::unknown) return protections;
  for (const auto& flaw : base::table_of<Flaw>) {
    if (flaw.file == file) add_flaw(protections, flaw, found, has_smt);
  }
  return protections;
}

}  // namespace model
