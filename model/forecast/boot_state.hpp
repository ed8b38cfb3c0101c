#pragma once

#include "model/forecast/boot.hpp"

// What the rules share while they follow one boot. They are those of Linux's arch/x86/kernel/cpu/bugs.c, as it is in
// 5.10, 6.1, 6.12 and 7.3.
namespace model {

class BootState {
 public:
  BootState(const BootHost& boot_host, const std::vector<std::string>& flags, Assumptions assumed);

  const BootHost& host;
  Booted result;

  // It is false, and the boot is stopped there, if the fact is neither known nor assumed.
  bool assumes(const Fact& fact);
  bool is_affected(Flaw flaw) { return forced_.contains(flaw) || assumes(affected_by(flaw)); }

  // What the last flag for this setting says.
  [[nodiscard]] std::optional<Choice> given(std::string_view setting) const;
  [[nodiscard]] std::optional<Choice> given(Flaw flaw) const { return given(base::name_of(flaw)); }
  // What is asked of this flaw: by its own flag, by mitigations=off, or else by the kernel's build.
  Choice asked(Flaw flaw);
  // The same, but `off` too where no attack that the flaw allows is guarded against.
  Choice chosen(Flaw flaw);
  bool mitigates(Flaw flaw) { return is_affected(flaw) && chosen(flaw) != Choice::off; }
  bool guards(Attack attack);
  [[nodiscard]] bool is_all_off() const { return is_all_off_; }

  [[nodiscard]] bool can_have_smt() const { return can_have_smt_; }
  [[nodiscard]] bool wants_smt_off_where_needed() const { return wants_smt_off_where_needed_; }
  [[nodiscard]] SmtChoice smt_choice_of(Flaw flaw) const;
  void turn_smt_off(SmtChoice how);
  void turn_smt_off_if_asked(Flaw flaw);

  // Gives the flaw the line that `choose` returns, unless the CPU is not affected.
  template <typename Choose>
  void say(Flaw flaw, const Choose& choose) {
    if (!host.flaws.contains(file_of(flaw))) return;
    std::string line = is_affected(flaw) ? std::string{choose()} : unaffected_line(flaw);
    if (!result.stopped_at) result.lines.emplace_back(flaw, std::move(line));
  }
  void protect(Flaw flaw, std::initializer_list<Attack> attacks, Protection protection);

 private:
  void follow(const BootFlag& flag);
  [[nodiscard]] std::string unaffected_line(Flaw flaw) const;

  std::map<std::string_view, Choice> choices_;
  std::map<Flaw, SmtChoice> smt_choices_;
  std::set<Flaw> forced_;
  std::set<Attack> ignored_;
  bool is_all_off_ = false;
  bool wants_smt_off_where_needed_ = false;
  bool can_have_smt_ = false;
};

// Several lines say whether SMT is on, so L1TF's say in that comes before all of them.
void choose_smt_for_l1tf(BootState& state);

// MDS, TAA, MMIO Stale Data, RFDS, SRBDS and TSA.
void choose_buffer_clearing(BootState& state);

// Spectre v2 in all its forms, Retbleed, SRSO, ITS and VMSCAPE.
void choose_branch_defences(BootState& state);

// L1TF and iTLB multihit.
void choose_kvm_defences(BootState& state);

}  // namespace model
