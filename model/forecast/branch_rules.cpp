#include "model/forecast/boot_state.hpp"

namespace model {
namespace {

constexpr int family_of_zen3 = 0x19;

enum class SrsoDefence { none, no_smt, microcode, safe_ret, ibpb_on_entry, ibpb_on_vmexit, reduced_speculation };

class BranchRules {
 public:
  explicit BranchRules(BootState& state) : state_{state}, host_{state.host} {}

  // Each line is given as soon as it is settled, which keeps the facts that are tried together few.
  void choose() {
    retbleed_ = retbleed_wanted();
    spectre_v2_ = choose_spectre_v2();
    retbleed_ = choose_retbleed();
    if (state_.is_affected(Flaw::srso)) srso_ = choose_srso();
    if (srso_ == SrsoDefence::ibpb_on_entry && state_.is_affected(Flaw::retbleed) &&
        assumes(Hidden::has_attack_vectors))
      retbleed_ = ibpb;
    if (untrains_returns() && !host_.has("stibp")) state_.turn_smt_off_if_asked(Flaw::retbleed);

    state_.say(Flaw::its, [&] { return choose_its(); });
    state_.say(Flaw::retbleed, [&] { return retbleed_line(); });
    state_.say(Flaw::srso, [&] { return srso_line(); });
    state_.say(Flaw::spectre_v2, [&] { return spectre_v2_line(); });
    state_.say(Flaw::vmscape, [&] { return vmscape_line(); });
    add_unsaid_defences();
  }

 private:
  using enum Choice;

  bool assumes(const Fact& fact) { return state_.assumes(fact); }
  bool is_turned_off_by(std::string_view flag) { return state_.given(flag) && assumes(Hidden::knows_vendors_flags); }
  [[nodiscard]] bool has_retpolines() const { return spectre_v2_ == retpoline || spectre_v2_ == eibrs_and_retpoline; }
  [[nodiscard]] bool has_eibrs() const { return spectre_v2_ == eibrs || spectre_v2_ == eibrs_and_retpoline; }
  [[nodiscard]] bool untrains_returns() const { return retbleed_ == untrain || retbleed_ == ibpb; }

  // A choice whose code is not in the build becomes the default.
  Choice if_built(Choice choice) {
    const auto option = BootFlag{.choice = choice}.needed_option();
    return !option || assumes(*option) ? choice : automatic;
  }

  Choice retbleed_wanted() {
    const auto choice = state_.is_affected(Flaw::retbleed) ? state_.chosen(Flaw::retbleed) : off;
    if (if_built(choice) == choice) return choice;
    // Some kernels give up IBRS for the stuffing before they find that they cannot do it.
    if (choice == stuff && assumes(Hidden::knows_stuffing) && !assumes(Hidden::chooses_in_stages)) return stuff;
    return state_.guards(Attack::user_kernel) || state_.guards(Attack::guest_host) ? automatic : off;
  }

  Choice choose_spectre_v2() {
    const auto choice = state_.is_affected(Flaw::spectre_v2) ? if_built(state_.chosen(Flaw::spectre_v2)) : off;
    if (choice != automatic && choice != on) return choice;
    const bool may_use_ibrs = !is_turned_off_by("noibrs");
    if (may_use_ibrs && host_.has("ibrs_enhanced")) return eibrs;
    const bool retbleed_needs_ibrs = retbleed_ != off && retbleed_ != stuff && host_.is_intel() && host_.has("ibrs") &&
                                     (choice == automatic || !assumes(Hidden::chooses_in_stages));
    if (may_use_ibrs && retbleed_needs_ibrs && assumes(KernelOption::ibrs_entry)) return ibrs;
    return assumes(KernelOption::retpolines) ? retpoline : off;
  }

  Choice choose_retbleed() {
    if (!state_.is_affected(Flaw::retbleed)) return off;
    if (!host_.is_intel()) {
      if (retbleed_ != automatic) return retbleed_;
      if (assumes(KernelOption::untrained_returns)) return untrain;
      return host_.has("ibpb") && assumes(KernelOption::ibpb_entry) ? ibpb : off;
    }
    if (has_eibrs() || spectre_v2_ == ibrs) {
      // With Retbleed's mitigation off, only the newer kernels still report that IBRS guards against it.
      if (retbleed_ == off && !assumes(Hidden::has_attack_vectors)) return off;
      return has_eibrs() ? eibrs : ibrs;
    }
    return retbleed_ == stuff && spectre_v2_ == retpoline && assumes(KernelOption::call_depth_tracking) ? stuff : off;
  }

  const char* choose_its() {
    const auto* const stuffing = "Mitigation: Retpolines, Stuffing RSB";
    if (retbleed_ == stuff) return stuffing;
    const auto choice = spectre_v2_ == off ? off : state_.chosen(Flaw::its);
    if (choice == off) return "Vulnerable";
    if (choice == stuff && has_retpolines() && assumes(KernelOption::call_depth_tracking)) {
      if (retbleed_ == off) retbleed_ = stuff;
      return stuffing;
    }
    if (choice == guests_only && host_.has("its_native_only")) return "Mitigation: Vulnerable, KVM: Not affected";
    return "Mitigation: Aligned branch/return thunks";
  }

  std::string retbleed_line() {
    if (retbleed_ == off && host_.is_intel() && host_.has("ibrs") && retbleed_wanted() == automatic &&
        assumes(Hidden::claims_unused_ibrs)) {
      state_.protect(Flaw::retbleed, {Attack::user_kernel, Attack::guest_host}, Protection::none);
      if (state_.result.smt) state_.protect(Flaw::retbleed, {Attack::cross_thread}, Protection::none);
      return host_.has("ibrs_enhanced") ? "Mitigation: Enhanced IBRS" : "Mitigation: IBRS";
    }
    if (retbleed_ == off) return "Vulnerable";
    if (retbleed_ == stuff) return "Mitigation: Stuffing";
    if (!untrains_returns()) return retbleed_ == ibrs ? "Mitigation: IBRS" : "Mitigation: Enhanced IBRS";
    const std::string line = retbleed_ == ibpb ? "Mitigation: IBPB" : "Mitigation: untrained return thunk";
    if (!state_.result.smt) return line + "; SMT disabled";
    return line + (stibp() == Protection::full ? "; SMT enabled with STIBP protection" : "; SMT vulnerable");
  }

  bool has_srso_microcode() { return assumes(microcode_for(Flaw::srso)); }

  Choice srso_wanted() {
    const auto choice = state_.chosen(Flaw::srso);
    if (choice != automatic) return choice;
    const bool is_needed = (state_.guards(Attack::user_kernel) && !assumes(Hidden::srso_spares_kernel)) ||
                           (state_.guards(Attack::guest_host) && !assumes(Hidden::srso_spares_host));
    return is_needed ? on : microcode;
  }

  SrsoDefence choose_srso() {
    const auto choice = srso_wanted();
    if (retbleed_ == ibpb && choice == off && assumes(Hidden::chooses_in_stages) && has_srso_microcode())
      return SrsoDefence::ibpb_on_entry;
    // The older kernels make none of the checks below once SRSO's mitigation is off.
    if (choice == off && (state_.given(Flaw::srso) != off || !assumes(Hidden::has_attack_vectors)))
      return SrsoDefence::none;
    const bool is_safe_without_smt = host_.processor.family < family_of_zen3 && !state_.can_have_smt();
    if (is_safe_without_smt && (assumes(Hidden::has_attack_vectors) || has_srso_microcode()))
      return SrsoDefence::no_smt;
    if (retbleed_ == ibpb && has_srso_microcode()) return SrsoDefence::ibpb_on_entry;
    if (choice == off) return SrsoDefence::none;
    if (choice == on && !assumes(Hidden::srso_spares_kernel))
      return assumes(KernelOption::safe_ret) ? SrsoDefence::safe_ret : SrsoDefence::none;
    if (choice == microcode) return SrsoDefence::microcode;
    if (choice != ibpb && assumes(Hidden::reduces_speculation)) return SrsoDefence::reduced_speculation;
    if (!has_srso_microcode() || !assumes(KernelOption::ibpb_entry)) return SrsoDefence::none;
    return choice == ibpb ? SrsoDefence::ibpb_on_entry : SrsoDefence::ibpb_on_vmexit;
  }

  // Between programs and between guests, SRSO's defences rely on the IBPB that Spectre v2 issues at a switch. Only an
  // IBPB on each entry does not.
  void add_srso_beyond_its_line() {
    using enum Attack;
    using enum Protection;
    if (assumes(Hidden::srso_spares_kernel)) state_.protect(Flaw::srso, {user_kernel}, full);
    if (assumes(Hidden::srso_spares_host)) state_.protect(Flaw::srso, {guest_host}, full);
    if (srso_ == SrsoDefence::none || srso_ == SrsoDefence::no_smt) return;
    if (srso_ == SrsoDefence::ibpb_on_entry) {
      if (retbleed_ != ibpb && assumes(Hidden::srso_ibpb_skips_vmexit))
        state_.protect(Flaw::srso, {guest_host, guest_guest}, none);
      return;
    }
    const auto at_a_switch = has_srso_microcode() ? ibpb_at_a_switch() : none;
    state_.protect(Flaw::srso, {user_user}, at_a_switch);
    state_.protect(Flaw::srso, {guest_guest},
                   at_a_switch != none || srso_ == SrsoDefence::ibpb_on_vmexit ? full : none);
  }

  std::string srso_line() {
    add_srso_beyond_its_line();
    switch (srso_) {
      case SrsoDefence::none:
        return "Vulnerable";
      case SrsoDefence::no_smt:
        return "Mitigation: SMT disabled";
      case SrsoDefence::ibpb_on_entry:
        return "Mitigation: IBPB";
      case SrsoDefence::ibpb_on_vmexit:
        return "Mitigation: IBPB on VMEXIT only";
      case SrsoDefence::reduced_speculation:
        return "Mitigation: Reduced Speculation";
      case SrsoDefence::safe_ret:
        if (has_srso_microcode()) return "Mitigation: Safe RET";
        return assumes(Hidden::srso_in_first_words) ? "Mitigation: safe RET, no microcode"
                                                    : "Vulnerable: Safe RET, no microcode";
      case SrsoDefence::microcode:
        break;
    }
    if (!has_srso_microcode()) return "Vulnerable: No microcode";
    if (assumes(Hidden::srso_spares_kernel) && assumes(Hidden::srso_spares_host) &&
        ibpb_at_a_switch() != Protection::none) {
      return "Mitigation: IBPB on context switch";
    }
    return assumes(Hidden::srso_in_first_words) ? "Mitigation: microcode" : "Vulnerable: Microcode, no safe RET";
  }

  Choice between_programs() {
    const auto own = state_.chosen(Flaw::spectre_v2_user);
    if (own == off && state_.given(Flaw::spectre_v2) != on) return off;
    const auto for_kernel = state_.asked(Flaw::spectre_v2);
    if (for_kernel == off || for_kernel == on) return for_kernel;
    const bool covers_seccomp =
        own == automatic && (assumes(Hidden::ssbd_under_seccomp) || assumes(Hidden::stibp_under_seccomp));
    return covers_seccomp ? seccomp : own;
  }

  Protection ibpb_at_a_switch() {
    const auto choice = between_programs();
    if (choice == off || !host_.has("ibpb") || is_turned_off_by("noibpb")) return Protection::none;
    if (choice == on || choice == ibpb_always || choice == seccomp_and_ibpb_always) return Protection::full;
    return choice == seccomp ? Protection::sandboxes_too : Protection::partial;
  }

  Protection stibp() {
    if (has_eibrs() && host_.is_intel()) return Protection::full;  // it guards between threads as well
    const auto choice = between_programs();
    if (choice == off || !host_.has("stibp") || !state_.can_have_smt()) return Protection::none;
    if (spectre_v2_ == ibrs && assumes(Hidden::ibrs_drops_stibp)) return Protection::none;
    if (choice == automatic && !state_.guards(Attack::cross_thread)) return Protection::none;
    if (choice == on || untrains_returns() || assumes(Hidden::prefers_stibp_always)) return Protection::full;
    return choice == seccomp || choice == seccomp_and_ibpb_always ? Protection::sandboxes_too : Protection::partial;
  }

  // The kernel says "conditional" whether or not that takes in the programs under seccomp.
  std::string ibpb_clause() {
    if (!host_.has("ibpb")) return "";
    const auto protection = ibpb_at_a_switch();
    state_.protect(Flaw::spectre_v2_user, {Attack::user_user}, protection);
    if (protection == Protection::none) return "; IBPB: disabled";
    return protection == Protection::full ? "; IBPB: always-on" : "; IBPB: conditional";
  }

  std::string stibp_clause() {
    if (has_eibrs() && host_.is_intel()) return "";
    const auto protection = stibp();
    if (state_.result.smt) state_.protect(Flaw::spectre_v2_user, {Attack::cross_thread}, protection);
    if (protection == Protection::none) return "; STIBP: disabled";
    if (protection == Protection::full) return "; STIBP: always-on";
    return state_.result.smt ? "; STIBP: conditional" : "";
  }

  Choice choose_bhi() {
    const auto choice = state_.chosen(Flaw::bhi);
    if (choice == off || state_.asked(Flaw::spectre_v2) == off) return off;
    if (choice != automatic) return choice;
    if (!state_.guards(Attack::guest_host) && assumes(Hidden::bhi_off_without_guests)) return off;
    return state_.guards(Attack::user_kernel) ? on : guests_only;
  }

  std::string bhi_clause() {
    if (!state_.is_affected(Flaw::bhi)) return "";
    if (has_retpolines() && !assumes(Hidden::returns_use_other_predictors)) return "; BHI: Retpoline";
    const auto choice = choose_bhi();
    if (choice == off) return "; BHI: Vulnerable";
    if (assumes(Hidden::bhi_control)) return "; BHI: BHI_DIS_S";
    return choice == on ? "; BHI: SW loop, KVM: SW loop" : "; BHI: Vulnerable, KVM: SW loop";
  }

  std::string spectre_v2_line() {
    static const std::map<Choice, std::string> heads{
        {off, "Vulnerable"},
        {retpoline, "Mitigation: Retpolines"},
        {ibrs, "Mitigation: IBRS"},
        {eibrs, "Mitigation: Enhanced / Automatic IBRS"},
        {eibrs_and_retpoline, "Mitigation: Enhanced / Automatic IBRS + Retpolines"}};
    // Kernels stopped filling the RSB under eIBRS at different times, so the host's own line decides.
    const bool fills_rsb = has_eibrs() ? host_.says(Flaw::spectre_v2, "mitigation: enhanced") &&
                                             host_.says(Flaw::spectre_v2, "rsb filling")
                                       : spectre_v2_ != off;
    // The kernel prints no clause after this warning, but still does what they would say.
    const bool warns = spectre_v2_ == eibrs && assumes(Hidden::unprivileged_ebpf);
    std::string line = warns ? "Vulnerable: eIBRS with unprivileged eBPF" : heads.at(spectre_v2_);
    line += ibpb_clause();
    line += stibp_clause();
    if (fills_rsb) line += "; RSB filling";
    return line + bhi_clause();
  }

  bool mitigates_vmscape() {
    if (state_.is_all_off() || assumes(Hidden::vmscape_follows_guests)) return state_.mitigates(Flaw::vmscape);
    return state_.asked(Flaw::vmscape) != off;
  }

  const char* vmscape_line() {
    using enum Protection;
    const bool is_said_to_be_covered = retbleed_ == ibpb || srso_ == SrsoDefence::ibpb_on_vmexit;
    const bool has_own_ibpb = !is_said_to_be_covered && host_.has("ibpb") && mitigates_vmscape();
    const bool is_covered = is_said_to_be_covered || has_own_ibpb || srso_ == SrsoDefence::ibpb_on_entry;
    state_.protect(Flaw::vmscape, {Attack::guest_host}, is_covered ? full : none);
    state_.protect(Flaw::vmscape, {Attack::cross_thread}, !state_.result.smt || stibp() == full ? full : none);
    if (is_said_to_be_covered) return "Mitigation: IBPB on VMEXIT";
    return has_own_ibpb ? "Mitigation: IBPB before exit to userspace" : "Vulnerable";
  }

  bool may_have_retbleed() {
    if (host_.knows(Flaw::retbleed)) return state_.is_affected(Flaw::retbleed);
    return host_.is_intel() || host_.processor.family < family_of_zen3;
  }

  // A defence that is there for one flaw may be all that stands in the way of another, whose line does not say so.
  void add_unsaid_defences() {
    using enum Attack;
    const auto credit = [&](Flaw flaw, std::initializer_list<Attack> attacks) {
      if (assumes(Hidden::unsaid_defences_count)) state_.protect(flaw, attacks, Protection::full);
    };
    const bool has_ibpb_on_entry = retbleed_ == ibpb || srso_ == SrsoDefence::ibpb_on_entry;
    if (host_.is_intel() && (has_eibrs() || spectre_v2_ == ibrs) && retbleed_ == off && may_have_retbleed())
      credit(Flaw::retbleed, {user_kernel, guest_host, cross_thread});
    if (has_ibpb_on_entry && retbleed_ != ibpb && may_have_retbleed())
      credit(Flaw::retbleed, {user_kernel, guest_host});
    if (!host_.knows(Flaw::vmscape) && !host_.is_guest() && (has_ibpb_on_entry || srso_ == SrsoDefence::ibpb_on_vmexit))
      credit(Flaw::vmscape, {guest_host});
    if (!host_.knows(Flaw::bhi) && host_.is_intel() && host_.has("ibrs_enhanced") && has_retpolines())
      credit(Flaw::bhi, {user_kernel, guest_host});
  }

  BootState& state_;
  const BootHost& host_;
  Choice spectre_v2_ = off;
  Choice retbleed_ = off;
  SrsoDefence srso_ = SrsoDefence::none;
};

}  // namespace

void choose_branch_defences(BootState& state) { BranchRules{state}.choose(); }

}  // namespace model
