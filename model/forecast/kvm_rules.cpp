#include "model/forecast/boot_state.hpp"

namespace model {
namespace {

// Before the attack vectors, mitigations=auto,nosmt took the place of L1TF's own flag.
bool overrules_l1tf_flag(BootState& state) {
  return state.wants_smt_off_where_needed() && !state.assumes(Hidden::has_attack_vectors);
}

// KVM flushes the L1D cache never, only where that is needed, or always.
Choice l1d_flush_for_guests(BootState& state) {
  const auto choice = overrules_l1tf_flag(state) ? Choice::on : state.chosen(Flaw::l1tf);
  if (choice == Choice::flush_always && state.smt_choice_of(Flaw::l1tf) == SmtChoice::off_for_good) return choice;
  return state.given("kvm_intel.vmentry_l1d_flush").value_or(choice);
}

bool can_run_guests(const BootHost& host) {
  return !host.says(Flaw::multihit, "vmx unsupported") && !host.says(Flaw::multihit, "processor vulnerable");
}

std::string l1tf_line(BootState& state) {
  using enum Protection;
  const auto& host = state.host;
  std::string line = "Mitigation: PTE Inversion";
  if (host.says(Flaw::l1tf, "ept disabled")) return line + "; VMX: EPT disabled";
  const std::string smt = state.result.smt ? ", SMT vulnerable" : ", SMT disabled";
  if (host.says(Flaw::l1tf, "not necessary")) return line + "; VMX: flush not necessary" + smt;
  const bool is_kvm_loaded = host.says(Flaw::l1tf, "vmx:");
  if (!is_kvm_loaded && !can_run_guests(host)) return line;

  const auto flush = l1d_flush_for_guests(state);
  const auto [words, protection] = [&]() -> std::pair<const char*, Protection> {
    if (flush == Choice::off) return {"vulnerable", none};
    if (flush == Choice::flush_always) return {"cache flushes", full};
    return {"conditional cache flushes", most};
  }();
  state.protect(Flaw::l1tf, {Attack::guest_host}, protection);
  state.protect(Flaw::l1tf, {Attack::cross_thread}, state.result.smt ? none : full);
  return is_kvm_loaded ? line + "; VMX: " + words + smt : line;
}

std::string multihit_line(BootState& state) {
  const auto& host = state.host;
  if (!can_run_guests(host)) return host.flaws.at(file_of(Flaw::multihit)).status;
  // KVM goes by its own flag and by mitigations=off, and not by the attack vectors.
  const auto choice = state.given(Flaw::multihit).value_or(Choice::automatic);
  const bool splits = choice == Choice::on || (choice == Choice::automatic && !state.is_all_off());
  state.protect(Flaw::multihit, {Attack::guest_host}, splits ? Protection::full : Protection::none);
  if (host.says(Flaw::multihit, "vmx disabled")) return "KVM: Mitigation: VMX disabled";
  return splits ? "KVM: Mitigation: Split huge pages" : "KVM: Vulnerable";
}

}  // namespace

void choose_smt_for_l1tf(BootState& state) {
  const auto own = state.smt_choice_of(Flaw::l1tf);
  if ((own == SmtChoice::as_it_is && !state.wants_smt_off_where_needed()) || !state.is_affected(Flaw::l1tf)) return;
  if (overrules_l1tf_flag(state)) {
    state.turn_smt_off(SmtChoice::off);
  } else if (state.mitigates(Flaw::l1tf)) {
    if (state.given(Flaw::l1tf)) {
      state.turn_smt_off(own);
    } else {
      state.turn_smt_off_if_asked(Flaw::l1tf);
    }
  }
}

void choose_kvm_defences(BootState& state) {
  state.say(Flaw::l1tf, [&] { return l1tf_line(state); });
  state.say(Flaw::multihit, [&] { return multihit_line(state); });
}

}  // namespace model
