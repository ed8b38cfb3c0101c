#include "model/forecast/reboot.hpp"

#include <deque>

#include "base/text.hpp"
#include "model/mitigations/host_mechanisms.hpp"

namespace model {
namespace {

// Whether a guest ever runs is not known while KVM has not said so.
bool waits_for_a_guest(Flaw flaw, const BootHost& host) {
  return (flaw == Flaw::l1tf && !host.says(flaw, "vmx:")) ||
         (flaw == Flaw::multihit && host.says(flaw, "vmx disabled"));
}

// Each build is the set of options that it lacks. Only the minimal sets are to blame.
std::set<KernelOption> options_to_blame(const std::set<std::set<KernelOption>>& builds) {
  std::set<KernelOption> options;
  for (const auto& lacking : builds) {
    const auto lacks_less = [&](const auto& other) {
      return other != lacking && std::ranges::includes(lacking, other);
    };
    if (std::ranges::none_of(builds, lacks_less)) options.insert(lacking.begin(), lacking.end());
  }
  return options;
}

// Gathers what is weaker on one side, over all the pairs of boots that can be.
class ExposureTally {
 public:
  void add(const Protections& from, const Protections& to, const std::set<KernelOption>& taken_as_off) {
    ++pairs_;
    for (const auto& [opening, protection] : from) {
      const auto left = to.contains(opening) ? to.at(opening) : Protection::none;
      if (left >= protection) continue;
      auto& seen = seen_[opening];
      ++seen.weaker;
      if (left >= Protection::most) continue;
      ++seen.open;
      seen.builds_that_open.insert(taken_as_off);
    }
  }

  [[nodiscard]] Exposure exposure(const BootHost& host) const {
    Exposure exposure;
    for (const auto& [opening, seen] : seen_) {
      const bool is_in_all = (seen.open > 0 ? seen.open : seen.weaker) == pairs_;
      exposure.openings[opening] = {.is_certain = is_in_all && !waits_for_a_guest(opening.flaw, host),
                                    .is_still_mitigated = seen.open == 0};
      if (!is_in_all) exposure.rests_on.merge(options_to_blame(seen.builds_that_open));
    }
    return exposure;
  }

 private:
  struct Seen {
    int weaker = 0;
    int open = 0;
    std::set<std::set<KernelOption>> builds_that_open;  // each by the options that it lacks
  };

  int pairs_ = 0;
  std::map<Opening, Seen> seen_;
};

// Gathers what `check` would show, over all the boots that can be.
class OutcomeTally {
 public:
  void add(Vulnerabilities flaws, const MechanismClues& clues) {
    auto defences = defences_in(flaws, settle_mechanisms(flaws, clues));
    for (const auto& [file, flaw] : flaws) states_[file].insert(flaw.state);
    if (std::ranges::count(possible_, defences) == 0) possible_.push_back(std::move(defences));
  }

  void fill(Reboot& reboot) const {
    reboot.possible = possible_;
    for (const auto& [file, states] : states_)
      reboot.states[file] = states.size() == 1 ? *states.begin() : State::unknown;
    for (const auto mechanism : base::all_of<Mechanism>()) {
      const auto has_it = [&](const Defences& one) { return one.mechanisms.active.contains(mechanism); };
      const auto may_have_it = [&](const Defences& one) {
        return has_it(one) || one.mechanisms.undecided.contains(mechanism);
      };
      if (std::ranges::all_of(possible_, has_it)) {
        reboot.mechanisms.active.insert(mechanism);
      } else if (std::ranges::any_of(possible_, may_have_it)) {
        reboot.mechanisms.undecided.insert(mechanism);
      }
    }
  }

 private:
  std::vector<Defences> possible_;
  std::map<std::string, std::set<State>> states_;
};

// A line says that there is no defence, whether or not it mentions missing microcode.
bool is_undefended(const std::string& line) { return line == "Vulnerable" || line == "Vulnerable: No microcode"; }

// A line that the flags leave alone stays the host's own.
std::map<std::string, std::string> lines_changed(const Booted& before, const Booted& after) {
  std::map<std::string, std::string> changed;
  for (std::size_t index = 0; index < after.lines.size(); ++index) {
    const auto& [flaw, line] = after.lines[index];
    const auto& earlier = before.lines.at(index).second;
    if (line != earlier && !(is_undefended(line) && is_undefended(earlier))) changed[file_of(flaw)] = line;
  }
  return changed;
}

// Most values of the facts end alike, so each ending is read only once.
class ProtectionsByEnding {
 public:
  const Protections& of(const Booted& booted) {
    const auto found = std::ranges::find_if(read_, [&](const auto& one) { return one.first.ends_as(booted); });
    return (found != read_.end() ? *found : read_.emplace_back(booted, booted.protections())).second;
  }

 private:
  std::deque<std::pair<Booted, Protections>> read_;
};

// Where the rules do not explain a line that changes, any mechanism of before or after may be on.
Vulnerabilities flaws_after(const std::map<std::string, std::string>& changed, const BootHost& host,
                            const PresentBoots& present) {
  Vulnerabilities flaws;
  for (const auto& [file, flaw] : host.flaws) {
    flaws[file] = parse_status(file, changed.contains(file) ? changed.at(file) : flaw.status);
    if (!changed.contains(file) || !present.unexplained.contains(file)) continue;
    const auto now = parse_status(file, flaw.status).mechanisms;
    auto& mechanisms = flaws[file].mechanisms;
    for (const auto& some : {std::exchange(mechanisms.active, {}), now.active, now.undecided})
      mechanisms.undecided.insert(some.begin(), some.end());
  }
  return flaws;
}

bool has_smt_off_by_hand(const Booted& booted) { return booted.flags_leave_smt && !booted.smt; }

}  // namespace

std::set<std::string> Exposure::files() const {
  std::set<std::string> files;
  for (const auto& [opening, gap] : openings) files.insert(file_of(opening.flaw));
  for (const auto& [file, cause] : unexplained) files.insert(file);
  return files;
}

void RebootRules::follow_boots(Reboot& reboot) const {
  ExposureTally weaker;
  ExposureTally stronger;
  OutcomeTally outcomes;
  ProtectionsByEnding protections;
  std::set<std::tuple<std::map<std::string, std::string>, std::optional<bool>, bool>> shown;
  for (const auto& before : present_.boots) {
    for (const auto& after : possible_boots(host_, reboot.boot_flags, before.assumed)) {
      weaker.add(protections.of(before), protections.of(after), after.taken_as_off);
      stronger.add(protections.of(after), protections.of(before), {});
      auto changed = lines_changed(before, after);
      if (!changed.empty() || after.pti != before.pti) reboot.changes_anything = true;
      if (after.smt != before.smt) reboot.changes_smt = true;
      if (after.smt != before.smt || !reboot.changes_smt) reboot.smt = after.smt;
      // If the reboot does not change SMT, the host's present state is kept, even where that is unknown.
      const auto smt = after.smt == before.smt ? host_.processor.smt : after.smt;
      shown.emplace(std::move(changed), smt, after.pti);
    }
  }
  for (const auto& [changed, smt, pti] : shown) {
    const auto is_unexplained = [&](const auto& line) { return present_.unexplained.contains(line.first); };
    if (std::ranges::any_of(changed, is_unexplained)) reboot.changes_unexplained_line = true;
    outcomes.add(flaws_after(changed, host_, present_),
                 {.hypervisor = host_.processor.hypervisor, .smt = smt, .pti_flag = pti});
  }
  outcomes.fill(reboot);
  reboot.exposes = weaker.exposure(host_);
  reboot.protects = stronger.exposure(host_);
  if (reboot.changes_smt || !reboot.exposes.openings.empty() || !reboot.protects.openings.empty())
    reboot.changes_anything = true;
}

Reboot RebootRules::with(std::string_view flags) const {
  const auto asked = base::words(flags);
  Reboot reboot{.flags = base::join(asked, " "),
                .boot_flags = flags_after(host_, asked),
                .keeps_smt_off_by_hand = std::ranges::all_of(present_.boots, has_smt_off_by_hand)};
  for (const auto flag : asked) {
    if (flag == default_flags) {
      std::ranges::copy_if(reboot.boot_flags, std::back_inserter(reboot.kept_flags),
                           [](const std::string& one) { return rows_for(one).empty(); });
    }
    for (const auto* row : rows_for(flag)) reboot.is_untried = reboot.is_untried || row->is_untried();
  }
  follow_boots(reboot);
  // Unchanged flags give the same boot, even where our rules cannot explain that boot.
  if (reboot.boot_flags == host_.boot_flags) return reboot;
  for (auto* exposure : {&reboot.exposes, &reboot.protects}) {
    exposure->unexplained = present_.unexplained;
    for (auto& [opening, gap] : exposure->openings) {
      if (present_.unexplained.contains(file_of(opening.flaw))) gap = {};
    }
  }
  for (const auto& [file, cause] : present_.unexplained) reboot.states[file] = State::unknown;
  return reboot;
}

}  // namespace model
