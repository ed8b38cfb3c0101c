#include "model/advice/advice.hpp"

#include "base/text.hpp"
#include "model/advice/call_advice.hpp"
#include "model/advice/database_advice.hpp"
#include "model/forecast/forecast.hpp"
#include "model/snapshot.hpp"

namespace model {
namespace {

constexpr int intel_core_family = 6;
constexpr int skylake_server_model = 0x55;
constexpr int first_stepping_with_eibrs = 6;  // which is Cascade Lake

// The vDSO can read only the fast ones, and falls back to a system call for the slow ones. A name in neither list, such
// as xen, may be either.
constexpr std::string_view slow_clocks = "hpet acpi_pm pit jiffies refined-jiffies hyperv_clocksource_msr";
constexpr std::string_view fast_clocks = "tsc kvm-clock hyperv_clocksource_tsc_page arch_sys_counter";

template <typename Test>
std::vector<std::string> flaws_where(const Snapshot& snapshot, const Test& test) {
  std::vector<std::string> names;
  for (const auto& [name, flaw] : *snapshot.vulnerabilities) {
    if (test(flaw)) names.push_back(name);
  }
  return names;
}

std::vector<std::string> flaws_saying(const Snapshot& snapshot, std::string_view words) {
  return flaws_where(snapshot,
                     [&](const Vulnerability& flaw) { return base::contains(base::lowercase(flaw.status), words); });
}

std::vector<std::string> flaws_using(const Snapshot& snapshot, Mechanism mechanism) {
  return flaws_where(snapshot, [&](const Vulnerability& flaw) { return flaw.mechanisms.active.contains(mechanism); });
}

// These mechanisms' part of the overhead, with an interval as wide in proportion as the whole's.
std::optional<Estimate> cost_of(const Snapshot& snapshot, const std::set<Mechanism>& mechanisms) {
  const auto& overhead = snapshot.workload.overhead;
  if (!overhead || overhead->ratio.value <= 0) return std::nullopt;
  double sum = 0;
  for (const auto& name : base::names_in(mechanisms)) {
    if (overhead->by_mechanism.contains(name)) sum += overhead->by_mechanism.at(name);
  }
  if (sum <= 0) return std::nullopt;
  return overhead->ratio * (sum / overhead->ratio.value);
}

bool in_guest(const Snapshot& snapshot) { return snapshot.processor && snapshot.processor->hypervisor == true; }

bool was_booted_with(const Snapshot& snapshot, std::string_view flag) {
  return snapshot.kernel && snapshot.kernel->boot_flags && std::ranges::count(*snapshot.kernel->boot_flags, flag) > 0;
}

// Advice names a change of boot flags only if the forecast proves that it exposes nothing.
template <typename Test>
const Reboot* safe_reboot_that(const Snapshot& snapshot, const Test& helps) {
  if (!snapshot.reboots) return nullptr;
  const auto& options = snapshot.reboots->options;
  const auto found =
      std::ranges::find_if(options, [&](const Reboot& one) { return one.exposes.is_proven_none() && helps(one); });
  return found == options.end() ? nullptr : &*found;
}

// Intel's servers have had enhanced IBRS since Cascade Lake.
bool silicon_has_eibrs(const Processor& cpu) {
  if (cpu.vendor != "GenuineIntel" || cpu.family != intel_core_family || !cpu.model) return false;
  const std::set later_servers{0x6a, 0x6c, 0x8f, 0xad, 0xae, 0xaf, 0xcf};
  return (cpu.model == skylake_server_model && cpu.stepping >= first_stepping_with_eibrs) ||
         later_servers.contains(*cpu.model);
}

std::optional<Advice> on_open_flaws(const Snapshot& snapshot) {
  auto flaws = flaws_where(snapshot, [](const Vulnerability& flaw) {
    return flaw.state == State::vulnerable || flaw.state == State::partial;
  });
  if (flaws.empty()) return std::nullopt;
  return Advice{Topic::open_flaws, Remedy::look_for_protection, std::move(flaws)};
}

std::optional<Advice> on_unknown_flaws(const Snapshot& snapshot) {
  auto flaws = flaws_where(snapshot, [](const Vulnerability& flaw) { return flaw.state == State::unknown; });
  if (flaws.empty()) return std::nullopt;
  return Advice{Topic::unknown_flaws, in_guest(snapshot) ? Remedy::ask_the_hypervisor : Remedy::ask_the_vendor,
                std::move(flaws)};
}

std::optional<Advice> on_boot_flags(const Snapshot& snapshot) {
  const auto& kernel = snapshot.kernel;
  if (!snapshot.reboots || !kernel || !kernel->boot_flags || kernel->boot_flags->empty()) return std::nullopt;
  const auto& present = snapshot.reboots->present;
  if (present.is_proven_none()) return std::nullopt;
  const auto& activity = snapshot.workload.activity;
  const bool can_wait = present.is_only_to_guests() && activity.elapsed > Seconds{} && activity.guest == Seconds{};
  return Advice{.topic = Topic::boot_flags_may_expose,
                .remedy = can_wait ? Remedy::weigh_defaults_before_guests : Remedy::weigh_defaults,
                .exposure = present};
}

std::optional<Advice> on_pcid(const Snapshot& snapshot) {
  const auto flaws = flaws_using(snapshot, Mechanism::pti);
  if (flaws.empty() || !snapshot.processor || snapshot.processor->pcid != false) return std::nullopt;
  Advice advice{Topic::pti_without_pcid, in_guest(snapshot) ? Remedy::expose_pcid : Remedy::newer_cpu, flaws};
  if (was_booted_with(snapshot, "nopcid")) advice.remedy = Remedy::remove_boot_flag;
  if (const auto& overhead = snapshot.workload.overhead) advice.cost = overhead->by_part.at(CostPart::tlb_refill);
  return advice;
}

std::optional<Advice> on_ibrs(const Snapshot& snapshot) {
  const auto flaws = flaws_using(snapshot, Mechanism::ibrs);
  if (flaws.empty() || !snapshot.processor) return std::nullopt;
  Advice advice{Topic::legacy_ibrs, Remedy::no_flag_as_safe, flaws, cost_of(snapshot, {Mechanism::ibrs})};
  const auto drops_ibrs = [](const Reboot& reboot) {
    const auto& after = reboot.mechanisms;
    return !after.active.contains(Mechanism::ibrs) && !after.undecided.contains(Mechanism::ibrs);
  };
  std::vector<Defences> possible;
  if (const auto* reboot = safe_reboot_that(snapshot, drops_ibrs)) {
    advice.remedy = Remedy::boot_with_flags;
    advice.boot_flags = reboot->flags;
    possible = reboot->possible;
  } else if (in_guest(snapshot) && silicon_has_eibrs(*snapshot.processor)) {
    advice.remedy = Remedy::expose_eibrs;
    auto& active = possible.emplace_back(*snapshot.defences).mechanisms.active;
    active.erase(Mechanism::ibrs);
    active.insert(Mechanism::eibrs);
  }
  if (const auto demand = demand_of(snapshot); demand && !possible.empty())
    advice.saving = cost_after(*demand, PricedHost::from(snapshot), possible).saving;
  return advice;
}

std::optional<Advice> on_microcode(const Snapshot& snapshot) {
  const auto lacks_microcode = [](const Vulnerability& flaw) {
    return base::contains(base::lowercase(flaw.status), "no microcode") && !flaw.mechanisms.active.empty();
  };
  const auto flaws = flaws_where(snapshot, lacks_microcode);
  if (flaws.empty()) return std::nullopt;
  // A mechanism that another flaw needs anyway is not wasted by the missing microcode.
  auto mechanisms = snapshot.mechanisms->active;
  for (const auto& [name, flaw] : *snapshot.vulnerabilities) {
    if (lacks_microcode(flaw)) continue;
    for (const auto mechanism : flaw.mechanisms.active) mechanisms.erase(mechanism);
  }
  return Advice{Topic::missing_microcode, in_guest(snapshot) ? Remedy::update_host_microcode : Remedy::update_microcode,
                flaws, cost_of(snapshot, mechanisms)};
}

std::optional<Advice> on_smt(const Snapshot& snapshot) {
  if (auto flaws = flaws_saying(snapshot, "smt vulnerable"); !flaws.empty()) {
    const bool is_safe = safe_reboot_that(snapshot, [](const Reboot& one) { return one.flags == "nosmt"; }) != nullptr;
    const auto on_bare_metal = is_safe ? Remedy::turn_smt_off : Remedy::weigh_smt_off;
    return Advice{Topic::smt_exposed, in_guest(snapshot) ? Remedy::ask_for_whole_cores : on_bare_metal,
                  std::move(flaws)};
  }
  const auto control = snapshot.processor ? snapshot.processor->smt_control : std::nullopt;
  if (control != "off" && control != "forceoff") return std::nullopt;
  return Advice{Topic::smt_off, Remedy::none, flaws_saying(snapshot, "smt disabled")};
}

std::optional<Advice> on_clock_source(const Snapshot& snapshot) {
  const auto& kernel = snapshot.kernel;
  if (!kernel || !kernel->clock_source || std::ranges::count(base::words(slow_clocks), *kernel->clock_source) == 0)
    return std::nullopt;
  const auto offered = kernel->available_clock_sources.value_or(std::vector<std::string>{});
  if (const auto fast = std::ranges::find_first_of(offered, base::words(fast_clocks)); fast != offered.end())
    return Advice{Topic::slow_clock_source, Remedy::find_who_chose_clock, {*kernel->clock_source, *fast}};
  return Advice{Topic::slow_clock_source,
                in_guest(snapshot) ? Remedy::ask_for_guest_clock : Remedy::find_why_clock_was_dropped,
                {*kernel->clock_source}};
}

}  // namespace

std::vector<Advice> advise(const Snapshot& snapshot) {
  std::vector<Advice> all;
  if (snapshot.vulnerabilities) {
    for (const auto rule :
         {on_open_flaws, on_unknown_flaws, on_boot_flags, on_pcid, on_ibrs, on_microcode, on_smt, advise_on_calls}) {
      if (auto advice = rule(snapshot)) all.push_back(std::move(*advice));
    }
  }
  if (auto advice = on_clock_source(snapshot)) all.push_back(std::move(*advice));
  std::ranges::move(advise_on_databases(snapshot), std::back_inserter(all));
  std::stable_partition(all.begin(), all.end(),
                        [](const Advice& one) { return one.remedy != Remedy::weigh_defaults_before_guests; });
  return all;
}

}  // namespace model
