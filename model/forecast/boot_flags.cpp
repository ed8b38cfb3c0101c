#include "model/forecast/boot_flags.hpp"

#include "base/text.hpp"

namespace model {
namespace {

// Each row is an entry of Linux's Documentation/admin-guide/kernel-parameters.txt. docs/boot-flags.md is made from it.
constexpr auto boot_flag_table() {
  using enum Flaw;
  using enum Choice;
  using Version = KernelVersion;
  constexpr bool listed = true;
  constexpr bool on_asking = false;
  constexpr std::nullopt_t all = std::nullopt;
  constexpr std::nullopt_t always = std::nullopt;
  constexpr auto any_cpu = Needs::nothing;
  constexpr auto nosmt = SmtChoice::off_if_affected;
  constexpr auto without = [](std::string_view text, Attack attack, std::string_view does, bool is_listed) {
    return BootFlag{
        .text = text, .does = does, .is_listed = is_listed, .since = attack_vectors_since, .ignores = attack};
  };
  constexpr auto forcing = [](std::string_view text, Flaw flaw, Choice choice) {
    return BootFlag{.text = text,
                    .flaw = flaw,
                    .choice = choice,
                    .does = "Mitigates it even if the CPU is not known to be affected",
                    .forces_flaw = true};
  };
  // clang-format off
  return std::to_array<BootFlag>({
    {"pti=auto", meltdown, automatic, "Isolates page tables if the CPU is affected", listed},
    {"pti=on", meltdown, on, "Isolates page tables on any CPU"},
    {"pti=off", meltdown, off, "No isolation", listed},
    {"nopti", meltdown, off, "The same as `pti=off`"},
    {"nospectre_v1", spectre_v1, off, "No fence after `swapgs`"},

    {"spectre_v2=auto", spectre_v2, automatic, "eIBRS if the CPU has it, IBRS if Retbleed needs it, or else retpolines", listed},
    {"spectre_v2=on", spectre_v2, on, "The same, with `spectre_v2_user=on`"},
    {"spectre_v2=retpoline", spectre_v2, retpoline, "Retpolines", listed},
    {"spectre_v2=retpoline,generic", spectre_v2, retpoline, "The same"},
    {"spectre_v2=ibrs", spectre_v2, ibrs, "IBRS on each entry", on_asking, always, Needs::intel_ibrs},
    {"spectre_v2=eibrs", spectre_v2, eibrs, "Enhanced or automatic IBRS", on_asking, always, Needs::eibrs},
    {"spectre_v2=eibrs,retpoline", spectre_v2, eibrs_and_retpoline, "Both", listed, always, Needs::eibrs},
    {"spectre_v2=off", spectre_v2, off, "None, and none for BHI, ITS or between programs", listed},
    {"nospectre_v2", spectre_v2, off, "The same as `spectre_v2=off`"},
    {"spectre_v2_user=auto", spectre_v2_user, automatic, "IBPB and STIBP for programs that ask", listed},
    {"spectre_v2_user=prctl", spectre_v2_user, on_request, "The same"},
    {"spectre_v2_user=prctl,ibpb", spectre_v2_user, ibpb_always, "IBPB on every switch", on_asking, always, Needs::ibpb},
    {"spectre_v2_user=seccomp", spectre_v2_user, seccomp, "IBPB and STIBP for programs under seccomp too, the default before Linux 5.16"},
    {"spectre_v2_user=seccomp,ibpb", spectre_v2_user, seccomp_and_ibpb_always, "The same, and IBPB on every switch", on_asking, always, Needs::ibpb},
    {"spectre_v2_user=on", spectre_v2_user, on, "IBPB on every switch, and STIBP all the time", listed},
    {"spectre_v2_user=off", spectre_v2_user, off, "Neither", listed},
    {"spectre_bhi=on", bhi, on, "Clears the branch history, unless the CPU or retpolines do", listed},
    {"spectre_bhi=vmexit", bhi, guests_only, "Clears it only on leaving a guest", listed, Version{6, 11}},
    {"spectre_bhi=off", bhi, off, "Never clears it", listed},

    {"retbleed=auto", retbleed, automatic, "IBRS or eIBRS on Intel, and a return thunk on AMD", listed},
    {"retbleed=stuff", retbleed, stuff, "Retpolines and call depth tracking", listed, always, Needs::intel},
    {"retbleed=unret", retbleed, untrain, "A return thunk", on_asking, always, Needs::amd},
    {"retbleed=ibpb", retbleed, ibpb, "IBPB on each entry", listed, always, Needs::amd_ibpb},
    {"retbleed=off", retbleed, off, "None", listed},
    {"retbleed=nosmt", retbleed, as_it_is, "Turns SMT off if an AMD CPU has no STIBP", on_asking, always, any_cpu, nosmt},
    forcing("retbleed=force", retbleed, as_it_is),
    {"spec_rstack_overflow=safe-ret", srso, on, "Safe RET, the default", listed},
    {"spec_rstack_overflow=ibpb", srso, ibpb, "IBPB on each entry", listed},
    {"spec_rstack_overflow=ibpb-vmexit", srso, guests_only, "IBPB only on leaving a guest", listed},
    {"spec_rstack_overflow=microcode", srso, microcode, "Only what the microcode does", listed},
    {"spec_rstack_overflow=off", srso, off, "None", listed},
    {"indirect_target_selection=on", its, on, "Aligned thunks, the default", listed},
    {"indirect_target_selection=vmexit", its, guests_only, "Thunks only if a guest can attack its host", listed},
    {"indirect_target_selection=stuff", its, stuff, "Call depth tracking, if retpolines are on"},
    {"indirect_target_selection=off", its, off, "None", listed},
    forcing("indirect_target_selection=force", its, on),

    {"mds=full", mds, on, "Clears CPU buffers, the default", listed},
    {"mds=full,nosmt", mds, on, "The same, and turns SMT off", on_asking, always, any_cpu, nosmt},
    {"mds=off", mds, off, "None, unless one of the next three clears them", listed},
    {"tsx_async_abort=full", taa, on, "Clears CPU buffers, the default", listed},
    {"tsx_async_abort=full,nosmt", taa, on, "The same, and turns SMT off", on_asking, always, any_cpu, nosmt},
    {"tsx_async_abort=off", taa, off, "None, unless another flaw has them cleared", listed},
    {"mmio_stale_data=full", mmio, on, "Clears CPU buffers, the default", listed},
    {"mmio_stale_data=full,nosmt", mmio, on, "The same, and turns SMT off", on_asking, always, any_cpu, nosmt},
    {"mmio_stale_data=off", mmio, off, "None, unless another flaw has them cleared", listed},
    {"reg_file_data_sampling=on", rfds, on, "Clears the register file, the default", listed},
    {"reg_file_data_sampling=off", rfds, off, "None, unless another flaw has buffers cleared", listed},
    {"tsa=on", tsa, on, "Clears CPU buffers, the default", listed},
    {"tsa=user", tsa, users_only, "Clears them only for programs", listed},
    {"tsa=vm", tsa, guests_only, "Clears them only for guests", listed},
    {"tsa=off", tsa, off, "None", listed},

    {"spec_store_bypass_disable=auto", ssb, automatic, "SSBD for programs that ask", listed},
    {"spec_store_bypass_disable=prctl", ssb, on_request, "The same"},
    {"spec_store_bypass_disable=seccomp", ssb, seccomp, "For those under seccomp too", on_asking, always, Needs::ssbd},
    {"spec_store_bypass_disable=on", ssb, on, "SSBD all the time", listed, always, Needs::ssbd},
    {"spec_store_bypass_disable=off", ssb, off, "None"},
    {"nospec_store_bypass_disable", ssb, off, "None"},
    {"l1tf=flush", l1tf, on, "Flushes the L1 cache on entering a guest, the default"},
    {"l1tf=flush,nosmt", l1tf, on, "The same, and turns SMT off", on_asking, always, any_cpu, nosmt},
    {"l1tf=flush,nowarn", l1tf, on, "The same as `l1tf=flush`"},
    {"l1tf=full", l1tf, flush_always, "Flushes it on every entry, and turns SMT off", on_asking, always, any_cpu, nosmt},
    {"l1tf=full,force", l1tf, flush_always, "The same, and neither can be undone until the next boot", on_asking, always, any_cpu, SmtChoice::off_for_good},
    {"l1tf=off", l1tf, off, "No flush"},
    {"srbds=off", srbds, off, "Turns the microcode's defence off"},
    {"gather_data_sampling=off", gds, off, "Turns the microcode's defence off, unless it is locked"},
    {"gather_data_sampling=force", gds, on, "Turns AVX off if there is no microcode"},
    {"vmscape=ibpb", vmscape, on, "IBPB after a guest has run, the default"},
    {"vmscape=off", vmscape, off, "None"},
    forcing("vmscape=force", vmscape, automatic),
    {"kvm.nx_huge_pages=auto", multihit, automatic, "Splits the huge pages that a guest runs code in, the default"},
    {"kvm.nx_huge_pages=force", multihit, on, "The same on any CPU, and under `mitigations=off` too"},
    {"kvm.nx_huge_pages=off", multihit, off, "None"},
    {"kvm.nx_huge_pages=never", multihit, off, "None, and that cannot be undone until the next boot"},
    {"l1d_flush=on", l1d_snooping, on, "Flushes the L1 cache after programs that ask"},

    {"kvm_intel.vmentry_l1d_flush=always", all, flush_always, "Flushes the L1 cache on every entry to a guest, whatever `l1tf=` says"},
    {"kvm_intel.vmentry_l1d_flush=cond", all, on, "Flushes it when the host may have left secrets there"},
    {"kvm_intel.vmentry_l1d_flush=never", all, off, "No flush, except under `l1tf=full,force`"},
    {"tsx=off", all, off, "Turns TSX off if the CPU can, which rules TAA out"},
    {"tsx=auto", all, off, "The same, if the CPU is affected by TAA"},
    {"tsx=on", all, on, "Leaves TSX on"},
    {"noibrs", all, off, "No IBRS on some of Red Hat's and Oracle's kernels; others ignore it"},
    {"noibpb", all, off, "No IBPB on those kernels"},
    {"no_stf_barrier", all, as_it_is, "Nothing on x86"},
    {"nospectre_bhb", all, as_it_is, "Nothing on x86"},
    {"kpti=0", all, as_it_is, "Nothing on x86"},
    {"kpti=1", all, as_it_is, "Nothing on x86"},
    {"ssbd=force-off", all, as_it_is, "Nothing on x86"},
    {"ssbd=force-on", all, as_it_is, "Nothing on x86"},
    {"nosmt", all, automatic, "Turns SMT off", listed, always, any_cpu, SmtChoice::off},
    {"nosmt=force", all, automatic, "Turns it off until the next boot", on_asking, always, any_cpu, SmtChoice::off_for_good},
    {"mitigations=auto", all, automatic, "Each flaw's default", listed},
    {"mitigations=auto,nosmt", all, automatic, "The same, and turns SMT off if a flaw needs that", listed, always, any_cpu, nosmt},
    without("mitigations=auto,no_user_kernel", Attack::user_kernel, "Trusts programs not to attack the kernel", listed),
    without("mitigations=auto,no_user_user", Attack::user_user, "Trusts programs not to attack each other", on_asking),
    without("mitigations=auto,no_guest_host", Attack::guest_host, "Trusts guests not to attack the host", listed),
    without("mitigations=auto,no_guest_guest", Attack::guest_guest, "Trusts guests not to attack each other", on_asking),
    without("mitigations=auto,no_cross_thread", Attack::cross_thread, "Trusts what shares a core", on_asking),
    {"mitigations=off", all, off, "Turns off all that can be", listed},
  });
  // clang-format on
}
constexpr auto boot_flag_rows = boot_flag_table();

const BootFlag* row_with(std::string_view text) {
  const auto* const row = std::ranges::find(boot_flag_rows, text, &BootFlag::text);
  return row == boot_flag_rows.end() ? nullptr : row;
}

// The kernel takes a hyphen in a flag's name for an underscore.
std::string name_of_flag(std::string_view flag) {
  std::string name{flag.substr(0, flag.find('='))};
  std::ranges::replace(name, '-', '_');
  return name;
}

// As in auto,nosmt,no_guest_host,no_guest_guest. The first part may be left empty.
std::vector<const BootFlag*> rows_for_vectors(std::string_view value) {
  const auto vectors_at = std::min(value.find(",no_"), value.size());
  std::vector rows{row_with("mitigations=" + std::string{vectors_at == 0 ? "auto" : value.substr(0, vectors_at)})};
  for (const auto vector : base::split(value.substr(vectors_at), ","))
    rows.push_back(vector.starts_with("no_") ? row_with("mitigations=auto," + std::string{vector}) : nullptr);
  return rows;
}

// As in ibpb,nosmt.
std::vector<const BootFlag*> rows_for_retbleed(std::string_view value) {
  std::vector<const BootFlag*> rows;
  for (const auto part : base::split(value, ",")) rows.push_back(row_with("retbleed=" + std::string{part}));
  return rows;
}

}  // namespace

std::optional<KernelVersion> version_of(std::string_view release) {
  const auto parts = base::split(release, ".-+");
  if (parts.size() < 2) return std::nullopt;
  const auto major = base::to_number<int>(parts[0]);
  const auto minor = base::to_number<int>(parts[1]);
  return major && minor ? std::optional{KernelVersion{*major, *minor}} : std::nullopt;
}

std::string_view BootFlag::name() const { return base::cut(text, '=').first; }

std::string_view BootFlag::setting() const { return flaw ? base::name_of(*flaw) : name(); }

std::optional<KernelOption> BootFlag::needed_option() const {
  if (choice == Choice::retpoline || choice == Choice::eibrs_and_retpoline) return KernelOption::retpolines;
  if (choice == Choice::ibrs) return KernelOption::ibrs_entry;
  if (choice == Choice::ibpb) return KernelOption::ibpb_entry;
  if (choice == Choice::untrain) return KernelOption::untrained_returns;
  if (choice == Choice::stuff) return KernelOption::call_depth_tracking;
  return std::nullopt;
}

std::span<const BootFlag> known_boot_flags() { return boot_flag_rows; }

std::vector<const BootFlag*> rows_for(std::string_view flag) {
  const auto name = name_of_flag(flag);
  const auto rest = flag.substr(name.size());
  if (const auto* row = row_with(name + std::string{rest})) return {row};
  std::vector<const BootFlag*> rows;
  if (name == "mitigations" && base::contains(rest, ",no_")) rows = rows_for_vectors(rest.substr(1));
  if (name == "retbleed" && !rest.empty()) rows = rows_for_retbleed(rest.substr(1));
  return std::ranges::count(rows, nullptr) > 0 ? std::vector<const BootFlag*>{} : rows;
}

std::vector<const BootFlag*> rows_named_as(std::string_view flag) {
  const auto name = name_of_flag(flag);
  std::vector<const BootFlag*> rows;
  for (const auto& row : boot_flag_rows) {
    if (row.name() == name) rows.push_back(&row);
  }
  return rows;
}

}  // namespace model
