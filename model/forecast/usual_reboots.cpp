#include "model/forecast/usual_reboots.hpp"

#include "base/attempt.hpp"
#include "base/text.hpp"
#include "model/snapshot.hpp"

namespace model {
namespace {

bool is_for_this_host(const BootFlag& row, const BootHost& host) {
  return !(row.flaw && host.rules_out(affected_by(*row.flaw))) && !host.why_ignored(row) && !(row.since > host.version);
}

std::vector<std::string> usual_flags_for(const BootHost& host) {
  std::vector<std::string> usual;
  std::vector<std::string_view> no_buffer_clearing;  // any one of them keeps it on
  for (const auto& row : known_boot_flags()) {
    if (!row.is_listed || !is_for_this_host(row, host)) continue;
    usual.emplace_back(row.text);
    const bool shares_verw = row.flaw == Flaw::mds || row.flaw == Flaw::mmio || row.flaw == Flaw::rfds ||
                             (row.flaw == Flaw::taa && host.has("rtm"));
    if (shares_verw && row.choice == Choice::off) no_buffer_clearing.push_back(row.text);
    if (row.choice == Choice::stuff && !host.rules_out(KernelOption::call_depth_tracking))
      usual.push_back("spectre_v2=retpoline " + std::string{row.text});
  }
  if (no_buffer_clearing.size() > 1) usual.push_back(base::join(no_buffer_clearing, " "));
  if (host.version >= attack_vectors_since) {
    usual.emplace_back("mitigations=auto,no_guest_host,no_guest_guest");
    usual.emplace_back("mitigations=auto,no_user_kernel,no_user_user");
  }
  usual.emplace_back(default_flags);
  return usual;
}

bool ends_alike(const Reboot& one, const Reboot& other) {
  const auto gist = [](const Reboot& of) {
    return std::tie(of.mechanisms.active, of.mechanisms.undecided, of.states, of.exposes.openings, of.protects.openings,
                    of.smt);
  };
  return gist(one) == gist(other);
}

void add_usual_options(UsualReboots& usual, const RebootRules& rules) {
  for (const auto& flags : usual_flags_for(rules.host())) {
    Reboot reboot;
    if (auto outcome = base::attempt([&] { reboot = rules.with(flags); }); outcome.health != base::Health::up) {
      usual.left_out.push_back(std::move(outcome.cause));
      continue;
    }
    const auto is_alike = [&](const Reboot& listed) { return ends_alike(listed, reboot); };
    // People look for mitigations=off by name, so it is listed even if another option does the same.
    if (reboot.changes_anything && (flags == "mitigations=off" || std::ranges::none_of(usual.options, is_alike)))
      usual.options.push_back(std::move(reboot));
  }
}

}  // namespace

bool PresentExposure::is_only_to_guests() const {
  const auto needs_a_guest = [](const auto& entry) {
    const auto& [flaw, attack] = entry.first;
    // An attack through VMSCAPE needs a guest, even where it works across threads.
    return attack == Attack::guest_host || attack == Attack::guest_guest || flaw == Flaw::vmscape;
  };
  return exposure.unexplained.empty() && unjudged_flags.empty() && why_unknown.empty() &&
         std::ranges::all_of(exposure.openings, needs_a_guest);
}

RebootRules reboot_rules_of(const Snapshot& snapshot) {
  if (!snapshot.vulnerabilities) throw base::Unavailable{"the kernel does not say which mitigations are on"};
  if (!snapshot.processor) throw base::Unavailable{"the CPU could not be identified"};
  if (!snapshot.kernel) throw base::Unavailable{"the kernel's version is not known"};
  return RebootRules{BootHost{*snapshot.vulnerabilities, *snapshot.processor, *snapshot.kernel}};
}

UsualReboots usual_reboots_of(const Snapshot& snapshot) {
  UsualReboots usual;
  const auto outcome = base::attempt([&] {
    const auto rules = reboot_rules_of(snapshot);
    // Some distributions spell out the default, which leaves nothing more open by whatever rules.
    if (const auto& flags = rules.host().boot_flags; flags != std::vector<std::string>{"mitigations=auto"})
      usual.present = {rules.with(default_flags).protects, flags_without_rules(flags)};
    add_usual_options(usual, rules);
  });
  if (outcome.health == base::Health::up) return usual;
  const bool has_no_flags = snapshot.kernel && snapshot.kernel->boot_flags && snapshot.kernel->boot_flags->empty();
  return {.why_none = outcome.cause, .present = {.why_unknown = has_no_flags ? "" : outcome.cause}};
}

std::shared_ptr<const UsualReboots> UsualRebootsCache::of(const Snapshot& snapshot) {
  static const Vulnerabilities no_flaws;
  const auto& flaws = snapshot.vulnerabilities ? *snapshot.vulnerabilities : no_flaws;
  const auto status_of = [](const auto& entry) -> const std::string& { return entry.second.status; };
  if (reboots_ && std::ranges::equal(lines_, flaws, {}, {}, status_of) && processor_ == snapshot.processor &&
      kernel_ == snapshot.kernel) {
    return reboots_;
  }
  lines_.clear();
  std::ranges::transform(flaws, std::back_inserter(lines_), status_of);
  processor_ = snapshot.processor;
  kernel_ = snapshot.kernel;
  reboots_ = std::make_shared<const UsualReboots>(usual_reboots_of(snapshot));
  return reboots_;
}

}  // namespace model
