#include "model/forecast/boot_host.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"

namespace model {
namespace {

constexpr int family_of_zen5 = 0x1a;

std::optional<std::string_view> lack_of(Needs needs, const BootHost& host) {
  const auto unless = [](bool has_it, std::string_view what) { return has_it ? std::nullopt : std::optional{what}; };
  switch (needs) {
    case Needs::nothing:
      break;
    case Needs::intel:
      return unless(host.is_intel(), "an Intel CPU");
    case Needs::amd:
      return unless(!host.is_intel(), "an AMD CPU");
    case Needs::intel_ibrs:
      return unless(host.is_intel() && host.has("ibrs"), "an Intel CPU with IBRS");
    case Needs::eibrs:
      return unless(host.has("ibrs_enhanced"), "a CPU with enhanced or automatic IBRS");
    case Needs::ibpb:
      return unless(host.has("ibpb"), "a CPU with IBPB");
    case Needs::amd_ibpb:
      return unless(!host.is_intel() && host.has("ibpb"), "an AMD CPU with IBPB");
    case Needs::ssbd:
      return unless(host.has("ssbd"), "a CPU with SSBD");
  }
  return std::nullopt;
}

// Red Hat and SUSE keep a kernel's version for years, and carry later rules back to it. Theirs are named as in
// 5.14.0-570.el9.x86_64 and 6.4.0-150700.53-default.
bool carries_rules_back(const std::string& release, KernelVersion version) {
  return version >= KernelVersion{5, 14} && (base::contains(release, ".el") || release.ends_with("-default"));
}

}  // namespace

bool is_unread(const Vulnerability& flaw) { return flaw.state == State::unknown && !flaw.mechanisms.free_per_call; }

BootHost::BootHost(Vulnerabilities host_flaws, Processor host_processor, const Kernel& kernel)
    : flaws{std::move(host_flaws)}, processor{std::move(host_processor)} {
  if (!processor.is_x86()) throw base::Unavailable{"the boot flags' rules are known for Intel's and AMD's CPUs only"};
  const auto release = version_of(kernel.release);
  if (!release) throw base::Unavailable{"the kernel's version is not known"};
  if (!kernel.boot_flags) throw base::Unavailable{"the present boot flags are not known"};
  if (!processor.features) throw base::Unavailable{"the CPU's features are not known"};
  version = *release;
  boot_flags = *kernel.boot_flags;
  features = *processor.features;

  // Each line is parsed again by itself, because that is what the rules' lines are compared with.
  for (auto& [file, flaw] : flaws) flaw = parse_status(file, flaw.status);
  for (const auto& flaw : base::table_of<Flaw>) {
    if (const auto found = flaws.find(std::string{flaw.file}); found != flaws.end())
      lowercase_lines_[flaw.file] = base::lowercase(found->second.status);
  }

  known.insert(kernel.options.begin(), kernel.options.end());
  if (kernel.unprivileged_ebpf) known[Hidden::unprivileged_ebpf] = *kernel.unprivileged_ebpf;
  add_features_in_lines();
  settle_smt();
  settle_flaws();
  settle_by_cpu();
  settle_by_release(kernel.release);
}

// Some vendors' kernels use a feature and leave it out of /proc/cpuinfo.
void BootHost::add_features_in_lines() {
  using enum Flaw;
  const auto add = [&](const char* feature, bool is_used) {
    if (is_used) features.insert(feature);
  };
  add("ibrs", says(spectre_v2, "ibrs_fw") || says(spectre_v2, "mitigation: ibrs"));
  add("ibrs_enhanced", says(spectre_v2, "mitigation: enhanced") || says(spectre_v2, "vulnerable: eibrs"));
  add("ibpb", says(spectre_v2, "ibpb"));
  add("stibp", says(spectre_v2, "stibp") && !says(spectre_v2, "stibp: disabled"));
  add("bhi", says(spectre_v2, "bhi: ") && !says(spectre_v2, "bhi: not affected"));
  add("ssbd", says(ssb, "mitigation"));
  add("md_clear", says(mds, "mitigation"));
  add("rtm", says(taa, "clear cpu buffers") || says(taa, "vulnerable"));
  add("msbds_only", says(mds, "smt mitigated"));
}

void BootHost::settle_smt() {
  auto& smt = processor.smt;
  const auto& control = processor.smt_control;
  for (const auto flaw : base::all_of<Flaw>()) {
    if (says(flaw, "smt enabled") || says(flaw, "stibp: conditional") || says(flaw, "buffers; smt vulnerable"))
      smt = smt.value_or(true);
  }
  const bool is_switched_off = control == "off" || control == "forceoff";
  if (is_switched_off || says(Flaw::mds, "smt disabled") || says(Flaw::retbleed, "smt disabled"))
    smt = smt.value_or(false);
  if (smt == true) known[Hidden::smt_off_by_hand] = false;
  if (smt == true || (smt && control)) known[Hidden::has_siblings] = *smt || is_switched_off;
}

void BootHost::settle_flaws() {
  for (const auto flaw : base::all_of<Flaw>()) {
    const auto found = flaws.find(file_of(flaw));
    if (found == flaws.end()) {
      known[affected_by(flaw)] = false;
    } else if (!is_unread(found->second)) {
      known[affected_by(flaw)] = found->second.state != State::not_affected && found->second.state != State::unknown;
    }
    if (says(flaw, "no microcode")) known[microcode_for(flaw)] = false;
  }
  known[affected_by(Flaw::bhi)] = has("bhi");
  // Some kernels leave the feature out of /proc/cpuinfo.
  if (is_intel() && !has("flush_l1d")) {
    known.erase(affected_by(Flaw::l1d_snooping));
  } else {
    known[affected_by(Flaw::l1d_snooping)] = is_intel();
  }
  // Where a boot flag forces a flaw on, its line does not tell whether the CPU is affected.
  for (const auto& flag : boot_flags) {
    for (const auto* row : rows_for(flag)) {
      if (row->forces_flaw && knows(*row->flaw)) known.erase(affected_by(*row->flaw));
    }
  }
  // GDS's line names missing microcode whatever the flags are.
  if (known.contains(affected_by(Flaw::gds))) known.try_emplace(microcode_for(Flaw::gds), true);
}

void BootHost::settle_by_cpu() {
  using enum Hidden;
  if (processor.family && *processor.family < family_of_zen5)
    known[srso_spares_kernel] = known[srso_spares_host] = known[reduces_speculation] = false;
  if (is_intel()) known[prefers_stibp_always] = false;
  if (!has("md_clear")) known[microcode_for(Flaw::taa)] = false;
  if (!has("arch_capabilities")) known[returns_use_other_predictors] = known[tsx_control] = false;
  if (says(Flaw::spectre_v2, "bhi_dis_s")) known[bhi_control] = true;
  if (!has("ibrs_enhanced")) known.try_emplace(bhi_control, false);
  if (processor.pti_flag == true) known[KernelOption::pti] = true;
}

void BootHost::settle_by_release(const std::string& release) {
  using enum Hidden;
  const bool may_be_carried_back = carries_rules_back(release, version);
  const auto came_in = [&](Hidden change, KernelVersion first) {
    if (version >= first || !may_be_carried_back) known[change] = version >= first;
  };
  came_in(chooses_in_stages, {6, 16});
  came_in(has_attack_vectors, attack_vectors_since);
  // The rest of the attack vectors came with the release after them, or in its fixes.
  if (version != attack_vectors_since) {
    came_in(flags_overrule_off, {6, 18});
    came_in(vmscape_follows_guests, {6, 18});
  }
  if (rules_out(chooses_in_stages) || version > attack_vectors_since) known[claims_unused_ibrs] = false;
  if (rules_out(has_attack_vectors)) known[bhi_off_without_guests] = false;
  if (version >= attack_vectors_since) known[pti_overrules_off] = true;
  if (version >= KernelVersion{6, 2}) known[knows_stuffing] = true;
  if (version >= KernelVersion{5, 16}) known[ssbd_under_seccomp] = known[stibp_under_seccomp] = false;
  // A kernel that knows of a later flaw has had the stable fixes from before it.
  if (version >= KernelVersion{6, 3} || knows(Flaw::gds) || knows(Flaw::srso)) known[ibrs_drops_stibp] = false;
  if (version >= KernelVersion{6, 14} || knows(Flaw::its) || knows(Flaw::vmscape))
    known[srso_ibpb_skips_vmexit] = false;

  const auto srso = flaws.contains(file_of(Flaw::srso)) ? flaws.at(file_of(Flaw::srso)).status : "";
  if (base::contains(srso, "Mitigation: safe RET")) {
    known[srso_in_first_words] = true;
  } else if (base::contains(srso, "Safe RET") || version >= KernelVersion{6, 7}) {
    known[srso_in_first_words] = false;
  }
}

bool BootHost::knows(Flaw flaw) const {
  if (flaw == Flaw::bhi) return has("bhi") || says(flaw, "bhi: ");
  return flaw == Flaw::l1d_snooping || flaws.contains(file_of(flaw));
}

bool BootHost::says(Flaw flaw, std::string_view words) const {
  const auto found = lowercase_lines_.find(base::row_of(flaw).file);
  return found != lowercase_lines_.end() && base::contains(found->second, words);
}

std::optional<std::string> BootHost::why_ignored(const BootFlag& flag) const {
  if (flag.flaw && !knows(*flag.flaw))
    return "is for " + std::string{base::name_of(*flag.flaw)} + ", which this kernel does not know";
  if (const auto lack = lack_of(flag.needs, *this)) return "needs " + std::string{*lack};
  return std::nullopt;
}

}  // namespace model
