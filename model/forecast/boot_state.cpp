#include "model/forecast/boot_state.hpp"

namespace model {
namespace {

// Any other fact can change the defence that is chosen for another flaw, and so make that one weaker.
bool only_adds_protection(const Fact& fact) {
  if (const auto* of_flaw = std::get_if<std::pair<OfFlaw, Flaw>>(&fact))
    return of_flaw->first == OfFlaw::has_microcode && of_flaw->second != Flaw::srso;
  const auto* option = std::get_if<KernelOption>(&fact);
  return option != nullptr && *option != KernelOption::spectre_v2 && *option != KernelOption::retbleed &&
         std::ranges::count(base::table_of<Flaw>, *option, &FlawRow::option) > 0;
}

}  // namespace

BootState::BootState(const BootHost& boot_host, const std::vector<std::string>& flags, Assumptions assumed)
    : host{boot_host}, result{.assumed = std::move(assumed)} {
  can_have_smt_ = result.flags_leave_smt = assumes(Hidden::has_siblings);
  result.smt = can_have_smt_ && !assumes(Hidden::smt_off_by_hand);
  for (const auto& flag : flags) {
    const auto rows = rows_for(flag);
    const auto is_ignored = [&](const BootFlag* row) {
      return host.why_ignored(*row) || (row->since > host.version && !assumes(Hidden::knows_later_flags));
    };
    if (std::ranges::any_of(rows, is_ignored)) continue;
    for (const auto* row : rows) follow(*row);
  }
}

void BootState::follow(const BootFlag& flag) {
  if (flag.ignores) {
    ignored_.insert(*flag.ignores);
  } else if (flag.setting() == "nosmt") {
    turn_smt_off(flag.smt);
  } else if (flag.setting() == "mitigations") {
    is_all_off_ = flag.choice == Choice::off;
    wants_smt_off_where_needed_ = flag.smt == SmtChoice::off_if_affected;
  } else {
    if (flag.choice != Choice::as_it_is) choices_[flag.setting()] = flag.choice;
    if (flag.smt != SmtChoice::as_it_is) smt_choices_[*flag.flaw] = flag.smt;
    if (flag.forces_flaw) forced_.insert(*flag.flaw);
  }
}

bool BootState::assumes(const Fact& fact) {
  if (const auto found = host.known.find(fact); found != host.known.end()) return found->second;
  auto found = result.assumed.find(fact);
  if (found == result.assumed.end() && only_adds_protection(fact)) found = result.assumed.find(Hidden::has_the_rest);
  if (found == result.assumed.end()) {
    if (!result.stopped_at) result.stopped_at = fact;
    return false;
  }
  if (const auto* option = std::get_if<KernelOption>(&fact); option != nullptr && !found->second)
    result.taken_as_off.insert(*option);
  return found->second;
}

std::optional<Choice> BootState::given(std::string_view setting) const {
  const auto found = choices_.find(setting);
  return found == choices_.end() ? std::nullopt : std::optional{found->second};
}

Choice BootState::asked(Flaw flaw) {
  const auto own = given(flaw);
  if (own == Choice::off) return Choice::off;
  if (is_all_off_ && !assumes(flaw == Flaw::meltdown ? Hidden::pti_overrules_off : Hidden::flags_overrule_off))
    return Choice::off;
  // These two options take out the defence itself, so that no flag brings it back.
  if (own && flaw != Flaw::meltdown && flaw != Flaw::its) return *own;
  const auto& option = base::row_of(flaw).option;
  return option && !assumes(*option) ? Choice::off : own.value_or(Choice::automatic);
}

Choice BootState::chosen(Flaw flaw) {
  const auto is_a_reason = [&](Attack attack) {
    // An attack across threads is a reason to turn SMT off, but not to mitigate the flaw. GDS is the exception.
    return base::row_of(flaw).allows(attack) && (attack != Attack::cross_thread || flaw == Flaw::gds) && guards(attack);
  };
  const bool is_left_to_vectors = given(flaw).value_or(Choice::automatic) == Choice::automatic;
  return is_left_to_vectors && std::ranges::none_of(base::all_of<Attack>(), is_a_reason) ? Choice::off : asked(flaw);
}

bool BootState::guards(Attack attack) {
  if (is_all_off_ || ignored_.contains(attack)) return false;
  // A kernel that cannot run guests starts with their two vectors off.
  const bool is_by_guest = attack == Attack::guest_host || attack == Attack::guest_guest;
  return !is_by_guest || !assumes(Hidden::has_attack_vectors) || assumes(KernelOption::kvm);
}

SmtChoice BootState::smt_choice_of(Flaw flaw) const {
  return smt_choices_.contains(flaw) ? smt_choices_.at(flaw) : SmtChoice::as_it_is;
}

void BootState::turn_smt_off(SmtChoice how) {
  if (how == SmtChoice::as_it_is) return;
  result.smt = result.flags_leave_smt = false;
  can_have_smt_ = can_have_smt_ && how != SmtChoice::off_for_good;
}

void BootState::turn_smt_off_if_asked(Flaw flaw) {
  turn_smt_off(wants_smt_off_where_needed_ && guards(Attack::cross_thread) ? SmtChoice::off : smt_choice_of(flaw));
}

void BootState::protect(Flaw flaw, std::initializer_list<Attack> attacks, Protection protection) {
  for (const auto attack : attacks) result.beyond_lines[{flaw, attack}] = protection;
}

// A line that leaves the flaw to the hypervisor stays as it is.
std::string BootState::unaffected_line(Flaw flaw) const {
  const auto& present = host.flaws.at(file_of(flaw));
  return present.state == State::unknown && !is_unread(present) ? present.status : "Not affected";
}

}  // namespace model
