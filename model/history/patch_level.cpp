#include "model/history/patch_level.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/mitigations/host_mechanisms.hpp"

namespace model {
namespace {

constexpr auto only_about_guests = "KVM";

std::string in_quotes(const std::string& text) { return '"' + text + '"'; }

// What follows "KVM:" or "VMX:" comes and goes with KVM's module and its guests, so it is a fact of its own.
std::string without_guest_clauses(const std::string& status) {
  if (status.starts_with("KVM:")) return only_about_guests;
  return std::string{base::trim(std::string_view{status}.substr(0, status.find("VMX:")), " ;,")};
}

// The line does not say this until KVM's module is loaded, or with "VMX disabled" until a guest runs.
std::optional<std::string> guest_protection_in(std::string_view status) {
  if (status.starts_with("KVM:")) {
    return base::contains(status, "VMX disabled") ? std::nullopt
                                                  : std::optional<std::string>{base::cut(status, ':').second};
  }
  const auto clauses = status.find("VMX:");
  if (clauses == std::string_view::npos) return std::nullopt;
  for (const auto clause : base::split(base::cut(status.substr(clauses), ':').second, ",")) {
    if (!clause.starts_with("SMT")) return std::string{clause};
  }
  return std::nullopt;
}

std::string sorted_list(std::vector<std::string> items) {
  std::ranges::sort(items);
  return items.empty() ? "none" : base::join(items, " ");
}

void add_kernel_facts(PatchLevel& level, const Kernel& kernel) {
  level.facts[fact::kernel] = kernel.release;
  if (kernel.build) level.facts[fact::kernel_build] = *kernel.build;
  if (kernel.live_patches) level.facts[fact::live_patches] = sorted_list(*kernel.live_patches);
  if (kernel.boot_flags) level.facts[fact::boot_flags] = sorted_list(*kernel.boot_flags);
  if (kernel.clock_source) level.facts[fact::clock_source] = *kernel.clock_source;
}

void add_processor_facts(PatchLevel& level, const Processor& cpu) {
  if (cpu.microcode) level.facts[fact::microcode] = *cpu.microcode;
  if (cpu.model_name) level.facts[fact::cpu_model] = *cpu.model_name;
  // Hypervisors give many models one name.
  if (cpu.family && cpu.model && cpu.stepping) {
    level.facts[fact::cpu_signature] =
        std::to_string(*cpu.family) + "/" + std::to_string(*cpu.model) + "/" + std::to_string(*cpu.stepping);
  }
  for (const auto& [name, is_on] :
       {std::pair{fact::smt, cpu.smt}, std::pair{fact::pcid, cpu.pcid}, std::pair{fact::hypervisor, cpu.hypervisor},
        std::pair{fact::pti_flag, cpu.pti_flag}}) {
    if (is_on) level.facts[name] = *is_on ? "on" : "off";
  }
}

MechanismClues clues_in(const PatchLevel& level) {
  const auto is_on = [&](const char* name) { return level[name] ? std::optional{level[name] == "on"} : std::nullopt; };
  // Arm's model is "Arm implementer 0x41 part 0xd0c", or "ARMv8 Processor rev 1 (v8l)".
  MechanismClues clues{base::lowercase(level[fact::cpu_model].value_or("")).starts_with("arm"), is_on(fact::hypervisor),
                       is_on(fact::smt), is_on(fact::pti_flag)};
  if (const auto flags = level[fact::boot_flags]) {
    const auto each = base::words(*flags);
    clues.boot_flags.emplace(each.begin(), each.end());
  }
  return clues;
}

bool is_changed(const std::string& name, const PatchLevel& before, const PatchLevel& after) {
  return before[name] && after[name] && before[name] != after[name];
}

// The mechanisms that are active in `one`, and known not to be active in `other`.
std::set<std::string> active_only_in(const Mechanisms& one, const Mechanisms& other) {
  auto names = one.active_names();
  for (const auto& name : other.active_names()) names.erase(name);
  for (const auto mechanism : other.undecided) names.erase(std::string{base::name_of(mechanism)});
  return names;
}

void fill_in_missing_lines(PatchLevel& before, PatchLevel& after) {
  // One kernel reports on the same flaws every time, so there a missing line was just not read.
  if (!is_changed(fact::kernel, before, after) && !is_changed(fact::kernel_build, before, after)) before.learn(after);
  // An older kernel that has no line for a flaw may still be mitigating it.
  after.learn(before);
}

std::vector<std::string> flaw_changes(PatchLevel before, PatchLevel after) {
  const auto [turned_on, turned_off] = mechanisms_turned_on_and_off(before, after);
  std::vector<std::string> changes;
  changes.reserve(turned_on.size() + turned_off.size());
  for (const auto& name : turned_on) changes.push_back(name + " turned on");
  for (const auto& name : turned_off) changes.push_back(name + " turned off");
  fill_in_missing_lines(before, after);
  for (const auto& [name, status] : after.facts) {
    if (!name.starts_with(fact::flaw_prefix) || before[name] == status) continue;
    const auto was = before[name] ? '"' + *before[name] + '"' : "not reported";
    changes.push_back(name.substr(fact::flaw_prefix.size()).append(" ").append(was).append(" to \"" + status + '"'));
  }
  return changes;
}

}  // namespace

std::optional<std::string> PatchLevel::operator[](const std::string& name) const {
  const auto found = facts.find(name);
  return found == facts.end() ? std::nullopt : std::optional{found->second};
}

bool PatchLevel::differs_from(const PatchLevel& other) const {
  return std::ranges::any_of(facts, [&](const auto& one) { return is_changed(one.first, *this, other); });
}

std::optional<Mechanisms> PatchLevel::mechanisms() const {
  Vulnerabilities flaws;
  for (const auto& [name, status] : facts) {
    if (!name.starts_with(fact::flaw_prefix)) continue;
    const auto file = name.substr(fact::flaw_prefix.size());
    flaws[file] = status == only_about_guests ? Vulnerability{} : parse_status(file, status);
  }
  if (flaws.empty()) return std::nullopt;
  return settle_mechanisms(flaws, clues_in(*this));
}

PatchLevel patch_level_of(const std::optional<Kernel>& kernel, const std::optional<Processor>& processor,
                          const std::optional<Vulnerabilities>& vulnerabilities) {
  PatchLevel level;
  if (kernel) add_kernel_facts(level, *kernel);
  if (processor) add_processor_facts(level, *processor);
  if (!vulnerabilities) return level;
  for (const auto& [name, flaw] : *vulnerabilities) {
    if (!flaw.status.empty()) level.facts[std::string{fact::flaw_prefix} + name] = without_guest_clauses(flaw.status);
    if (auto protection = guest_protection_in(flaw.status)) {
      level.facts[std::string{fact::guest_prefix} + name] = std::move(*protection);
    }
  }
  return level;
}

std::pair<std::set<std::string>, std::set<std::string>> mechanisms_turned_on_and_off(PatchLevel before,
                                                                                     PatchLevel after) {
  fill_in_missing_lines(before, after);
  const auto earlier = before.mechanisms().value_or(Mechanisms{});
  const auto later = after.mechanisms().value_or(Mechanisms{});
  return {active_only_in(later, earlier), active_only_in(earlier, later)};
}

std::vector<std::string> changes_between(const PatchLevel& before, const PatchLevel& after) {
  std::vector<std::string> changes;
  // A new release is also a new build, and that goes without saying.
  const auto* kernel = is_changed(fact::kernel, before, after) ? fact::kernel : fact::kernel_build;
  for (const std::string name : {kernel, fact::live_patches, fact::microcode, fact::cpu_model, fact::cpu_signature,
                                 fact::smt, fact::pcid, fact::hypervisor, fact::boot_flags, fact::clock_source}) {
    if (is_changed(name, before, after)) changes.push_back(name + " " + *before[name] + " to " + *after[name]);
  }
  for (const auto& [name, protection] : after.facts) {
    if (name.starts_with(fact::guest_prefix) && is_changed(name, before, after)) {
      changes.push_back(name + " " + in_quotes(*before[name]) + " to " + in_quotes(protection));
    }
  }
  if (before.mechanisms()) {
    const auto more = flaw_changes(before, after);
    changes.insert(changes.end(), more.begin(), more.end());
  }
  return changes;
}

}  // namespace model
