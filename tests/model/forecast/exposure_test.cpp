#include "base/text.hpp"
#include "exporter/json/forecast.hpp"
#include "model/forecast/forecast.hpp"
#include "render/forecast/forecast.hpp"
#include "render/html/html.hpp"
#include "support/boot_hosts.hpp"
#include "support/catch.hpp"

// The expected values are from bugs.c and kernel/cpu.c of Linux 5.10, 6.12 and 7.3.
namespace {

using model::KernelOption;

Names files_exposed(const PretendHost& host, std::string_view flags) { return reboot_of(host, flags).exposes.files(); }

void boot_with(PretendHost& host, std::string_view flags) {
  const auto words = base::words(flags);
  host.kernel.boot_flags.emplace(words.begin(), words.end());
}

PretendHost hardened_skylake() {
  auto host = skylake_host();
  boot_with(host,
            "l1tf=full,force retbleed=auto,nosmt tsx=off spectre_v2_user=seccomp gather_data_sampling=force "
            "l1d_flush=on kvm.nx_huge_pages=force kvm-intel.vmentry_l1d_flush=always mds=full,nosmt");
  host.cpu.smt = false;
  host.cpu.smt_control = "forceoff";
  host.cpu.features = {"ibrs", "ibpb", "stibp", "ssbd", "md_clear", "flush_l1d", "arch_capabilities"};
  host.lines["mds"] = "Mitigation: Clear CPU buffers; SMT disabled";
  host.lines["tsx_async_abort"] = "Mitigation: TSX disabled";
  host.lines["l1tf"] = "Mitigation: PTE Inversion; VMX: cache flushes, SMT disabled";
  host.lines["itlb_multihit"] = "KVM: Mitigation: Split huge pages";
  host.lines["gather_data_sampling"] = "Mitigation: AVX disabled, no microcode";
  host.lines["spectre_v2"] = "Mitigation: IBRS; IBPB: conditional; STIBP: disabled; RSB filling";
  return host;
}

}  // namespace

TEST_CASE("call depth tracking is known from the kernel's build, and not from its version") {
  auto host = skylake_host();
  const auto* const flags = "spectre_v2=retpoline retbleed=stuff";
  host.kernel.options.erase(KernelOption::call_depth_tracking);
  const auto exposure = reboot_of(host, flags).exposes;
  CHECK(openings_named(exposure).contains("Retbleed:user_kernel?"));
  CHECK(exposure.rests_on == std::set{KernelOption::call_depth_tracking});

  host.kernel.options[KernelOption::call_depth_tracking] = false;
  CHECK_THROWS_WITH(reboot_of(host, flags),
                    Contains("CONFIG_MITIGATION_CALL_DEPTH_TRACKING, and this kernel was built"));
  CHECK_THAT(render::to_html(render::forecast_document(model::forecast_of(host.watch())).passages),
             Contains("left out, because retbleed=stuff needs"));

  host.kernel = {
      .release = "5.14.0-503.el9.x86_64", .boot_flags = std::vector<std::string>{}, .options = stock_options()};
  CHECK(reboot_of(host, flags).mechanisms.active.contains(model::Mechanism::call_depth_tracking));
}

TEST_CASE("a kernel that is built without KVM guards against no guest") {
  auto host = zen3_host();
  host.lines["tsa"] += ": user/kernel boundary";
  if (GENERATE(true, false)) {
    host.kernel.options[KernelOption::kvm] = false;
  } else {
    host.kernel.options.clear();  // TSA's line then gives it away
  }
  const auto reboot = reboot_of(host, "mitigations=auto,no_user_kernel");
  CHECK(reboot.exposes.files() == Names{"spectre_v1", "spectre_v2", "spec_rstack_overflow"});
  CHECK(reboot.exposes.unexplained.empty());
}

TEST_CASE("the defaults may be weaker in a build that cannot be read") {
  auto host = skylake_host();
  boot_with(host, "mds=full tsx_async_abort=full");
  CHECK(reboot_of(host, "defaults").exposes.is_proven_none());
  host.kernel.options.clear();
  CHECK(openings_named(reboot_of(host, "defaults").exposes).contains("MDS:user_kernel?"));
  CHECK(reboot_of(host, "spec_store_bypass_disable=on").exposes.is_proven_none());
}

TEST_CASE("an IBPB on leaving a guest covers VMSCAPE, whichever flaw it is for") {
  auto host = zen2_host();
  host.lines["vmscape"] = "Mitigation: IBPB on VMEXIT";
  boot_with(host, "spec_rstack_overflow=ibpb-vmexit vmscape=off");
  host.lines["spec_rstack_overflow"] = "Mitigation: IBPB on VMEXIT only";
  CHECK(openings_named(reboot_of(host, "spec_rstack_overflow=safe-ret").exposes) == Names{"VMSCAPE:guest_host"});

  boot_with(host, "retbleed=ibpb vmscape=off");
  host.lines["retbleed"] = "Mitigation: IBPB; SMT enabled with STIBP protection";
  host.lines["spec_rstack_overflow"] = "Mitigation: IBPB";
  CHECK(openings_named(reboot_of(host, "retbleed=auto").exposes) ==
        Names{"Retbleed:user_kernel~", "Retbleed:guest_host~", "SRSO:user_user", "VMSCAPE:guest_host"});
  CHECK(host.watch().safe_savings.empty());

  host.kernel.release = "7.3.8";
  boot_with(host, "retbleed=ibpb spec_rstack_overflow=off");
  const auto exposure = reboot_of(host, "retbleed=auto").exposes;
  CHECK(openings_named(exposure).contains("SRSO:user_kernel"));
  CHECK(exposure.unexplained.empty());
}

TEST_CASE("any change may expose a flaw whose line is not explained") {
  using model::Unexplained;
  auto host = skylake_host();
  const auto [file, line, cause] = GENERATE(table<std::string, std::string, Unexplained>({
      {"next_flaw", "Mitigation: Something new", Unexplained::no_rule},
      {"retbleed", "Something else", Unexplained::unknown_words},
      {"retbleed", "Mitigation: A vendor's own", Unexplained::other_rules},
      {"vmscape", "Mitigation: Clear BHB before exit to userspace", Unexplained::other_rules},
      {"spectre_v2", "Mitigation: IBRS; IBPB: conditional; NEXT: SW loop", Unexplained::other_rules},
  }));
  CAPTURE(file, line);
  host.lines[file] = line;
  const auto reboot = reboot_of(host, "spec_store_bypass_disable=on");
  CHECK(reboot.exposes.unexplained == std::map<std::string, Unexplained>{{file, cause}});
  CHECK(reboot.states.at(file) == model::State::unknown);
  CHECK(files_exposed(host, "pti=off") == Names{"meltdown", file});
  CHECK(reboot_of(host, "defaults").exposes.is_proven_none());  // the flags stay the same
  CHECK_THAT(render::to_html(render::forecast_document(model::forecast_of(host.watch())).passages),
             !Contains("exposes nothing") && Contains("pti=off"));
}

TEST_CASE("stuffing protects less than the aligned thunks") {
  auto host = ice_lake_host();
  const auto exposed =
      openings_named(reboot_of(host, "spectre_v2=eibrs,retpoline indirect_target_selection=stuff").exposes);
  CHECK(exposed.contains("ITS:user_kernel~"));
}

TEST_CASE("before Linux 5.16, prctl takes IBPB and STIBP from the programs under seccomp") {
  auto host = skylake_host();
  CHECK_FALSE(reboot_of(host, "spectre_v2_user=prctl").changes_anything);
  host.kernel.release = "5.15.0";
  host.lines["spec_store_bypass"] += " and seccomp";
  CHECK(openings_named(reboot_of(host, "spectre_v2_user=prctl").exposes) ==
        Names{"Spectre v2 (user):user_user", "Spectre v2 (user):cross_thread"});
}

TEST_CASE("spectre_v2=on drops IBRS from Linux 6.16, and may on a kernel that carries rules back") {
  auto host = skylake_host();
  host.kernel.release = "6.15.0";
  CHECK(reboot_of(host, "spectre_v2=on").exposes.is_proven_none());
  host.kernel.release = "6.16.0";
  CHECK(openings_named(reboot_of(host, "spectre_v2=on").exposes).contains("Retbleed:user_kernel"));
  host.kernel.release = "5.14.0-611.el9.x86_64";
  CHECK(openings_named(reboot_of(host, "spectre_v2=on").exposes).contains("Retbleed:user_kernel?"));
}

TEST_CASE("a hardened host is explained, and each of its flags is known to protect") {
  auto host = hardened_skylake();
  CHECK(model::usual_reboots_of(host.watch()).present.is_proven_none());
  CHECK(files_exposed(host, "pti=off") == Names{"meltdown"});
  CHECK(files_exposed(host, "gather_data_sampling=off") == Names{"gather_data_sampling"});
  CHECK(files_exposed(host, "tsx=on") == Names{"tsx_async_abort"});
  CHECK(files_exposed(host, "spectre_v2_user=auto") == Names{"spectre_v2"});
  CHECK(files_exposed(host, "kvm.nx_huge_pages=off") == Names{"itlb_multihit"});
  CHECK(files_exposed(host, "defaults") == Names{"gather_data_sampling", "l1d_flush", "l1tf", "mds", "spectre_v2"});
  host.kernel.options[KernelOption::tsx_on] = true;
  CHECK(files_exposed(host, "defaults").contains("tsx_async_abort"));
}

TEST_CASE("to stop forcing a flaw may take its defence away") {
  auto host = zen2_host();
  boot_with(host, "vmscape=force");
  CHECK(openings_named(reboot_of(host, "defaults").exposes).contains("VMSCAPE:guest_host?"));
}

TEST_CASE("the much-copied line that turns everything off is known, as asked and as present") {
  const auto* const line =
      "noibrs noibpb nopti nospectre_v2 nospectre_v1 l1tf=off nospec_store_bypass_disable no_stf_barrier mds=off "
      "tsx=on tsx_async_abort=off mitigations=off";
  const Names all{"mds", "meltdown", "retbleed", "spec_store_bypass", "spectre_v2", "tsx_async_abort"};
  auto host = skylake_host();
  host.lines["l1tf"] = "Mitigation: PTE Inversion; VMX: EPT disabled";
  host.lines["spectre_v1"] = "Not affected";
  CHECK(files_exposed(host, line) == all);

  boot_with(host, line);
  for (const auto& file : all) host.lines[file] = "Vulnerable";
  const auto present = model::usual_reboots_of(host.watch()).present;
  CHECK(present.exposure.files() == all);
  CHECK(present.exposure.unexplained.empty());
  CHECK(present.unjudged_flags.empty());
}

TEST_CASE("a present flag with no rule hides nothing that the others leave open") {
  auto host = skylake_host();
  host.lines["meltdown"] = "Vulnerable";
  const std::string odd_flag = GENERATE("mds=someday", "clearcpuid=600", "retbleed=ibpb", "mitigations=later");
  boot_with(host, "nopti " + odd_flag);
  const auto present = model::usual_reboots_of(host.watch()).present;
  CHECK(present.exposure.openings.contains({model::Flaw::meltdown, model::Attack::user_kernel}));

  host.lines["meltdown"] = "Mitigation: PTI";
  boot_with(host, odd_flag);
  CHECK_FALSE(model::usual_reboots_of(host.watch()).present.is_proven_none());
  CHECK_THAT(exporter::to_json(model::forecast_of(host.watch())), !Contains("\n  \"exposure\": []"));
}

TEST_CASE("where the rules do not apply, the page and the JSON say why") {
  auto host = skylake_host();
  host.cpu.vendor.reset();
  boot_with(host, "kpti=0");
  const auto forecast = model::forecast_of(host.watch());
  CHECK_THAT(exporter::to_json(forecast), Contains("\"exposure\": null"));
  CHECK_THAT(render::to_html(render::forecast_document(forecast).passages),
             Contains("No boot flag can be forecast") && Contains("CPUs only"));
}

TEST_CASE("on Zen 6, SRSO rests on the IBPB that Spectre v2 has at a context switch") {
  auto host = zen3_host();
  host.cpu.family = 0x1a;
  host.lines["spec_rstack_overflow"] = "Mitigation: IBPB on context switch";
  const auto reboot = reboot_of(host, "spectre_v2_user=off");
  CHECK(reboot.exposes.unexplained.empty());
  CHECK(reboot.states.at("spec_rstack_overflow") == model::State::vulnerable);
  CHECK(openings_named(reboot.exposes) ==
        Names{"Spectre v2 (user):user_user", "Spectre v2 (user):guest_guest", "SRSO:user_user", "SRSO:guest_guest"});
}

TEST_CASE("where SMT's state is not known, STIBP stays, and the rows about SMT are said to be left out") {
  auto host = zen3_host();
  host.cpu.smt.reset();
  host.cpu.smt_control.reset();
  host.lines["spectre_v2"] = "Mitigation: Retpolines; IBPB: conditional; STIBP: always-on; RSB filling";
  CHECK(reboot_of(host, "tsa=off").mechanisms.active.contains(model::Mechanism::stibp_always));
  CHECK_THAT(render::to_html(render::forecast_document(model::forecast_of(host.watch())).passages),
             Contains("left out, because nosmt is about SMT"));
}

TEST_CASE("a line that names IBRS for Retbleed is not believed where Spectre v2's has none") {
  auto host = skylake_host();
  host.kernel.release = "6.16.12";
  boot_with(host, "spectre_v2=on");
  host.lines["spectre_v2"] = "Mitigation: Retpolines; IBPB: always-on; IBRS_FW; STIBP: forced; RSB filling";
  const auto snapshot = host.watch();
  CHECK(snapshot.vulnerabilities->at("retbleed").state == model::State::vulnerable);
  CHECK_FALSE(snapshot.mechanisms->active.contains(model::Mechanism::ibrs));
  CHECK(openings_named(model::usual_reboots_of(snapshot).present.exposure).contains("Retbleed:user_kernel"));
}

TEST_CASE("SRSO's IBPB on entry may leave guests out, unless the kernel is known to be mended") {
  auto host = zen3_host();
  host.kernel.release = "6.8.0-45-generic";
  host.lines.erase("tsa");
  CHECK(openings_named(reboot_of(host, "spec_rstack_overflow=ibpb").exposes).contains("SRSO:guest_host?"));
  host.lines["vmscape"] = "Not affected";
  CHECK(reboot_of(host, "spec_rstack_overflow=ibpb").exposes.is_proven_none());
}

TEST_CASE("IBRS guards against Retbleed, also where the kernel ignores that flaw or does not know it") {
  auto host = skylake_host();
  if (GENERATE(false, true)) {
    boot_with(host, "spectre_v2=ibrs retbleed=off");
    host.lines["retbleed"] = "Vulnerable";
  } else {
    boot_with(host, "spectre_v2=ibrs");
    host.lines.erase("retbleed");
  }
  CHECK(files_exposed(host, "spectre_v2=auto") == Names{"retbleed"});
  CHECK(files_exposed(host, "spec_store_bypass_disable=on").empty());
  const auto snapshot = host.watch();
  CHECK(snapshot.safe_savings.empty());
  for (const auto& advice : snapshot.advice) CHECK(advice.boot_flags.empty());
}

TEST_CASE("SRSO's IBPB on entry guards against Retbleed and VMSCAPE, whatever their lines say") {
  auto host = zen2_host();
  host.kernel.release = "6.12.30";
  boot_with(host, "spec_rstack_overflow=ibpb spectre_v2_user=on");
  host.lines.erase("vmscape");
  host.lines["indirect_target_selection"] = "Not affected";
  host.lines["spec_rstack_overflow"] = "Mitigation: IBPB";
  host.lines["spectre_v2"] = "Mitigation: Retpolines; IBPB: always-on; STIBP: forced; RSB filling";
  const auto exposure = reboot_of(host, "spec_rstack_overflow=safe-ret").exposes;
  CHECK(exposure.unexplained.empty());
  CHECK(exposure.files() == Names{"retbleed", "vmscape"});
}

TEST_CASE("retpolines guard against BHI on a kernel that is too old to know it") {
  auto host = ice_lake_host();
  host.kernel.release = "5.15.0-76-generic";
  host.kernel.unprivileged_ebpf = false;
  host.cpu.features = {"ibrs", "ibrs_enhanced", "ibpb", "stibp", "arch_capabilities"};
  boot_with(host, "spectre_v2=retpoline");
  host.lines = {{"retbleed", "Not affected"},
                {"spectre_v2", "Mitigation: Retpolines, IBPB: conditional, STIBP: conditional, RSB filling"}};
  CHECK(openings_named(reboot_of(host, "spectre_v2=eibrs").exposes).contains("BHI:user_kernel?"));
}

TEST_CASE("IBRS may take STIBP away on a kernel from before the fix for CVE-2023-1998") {
  auto host = skylake_host();
  host.kernel.release = "5.15.0-58-generic";
  boot_with(host, "retbleed=off");
  host.lines["retbleed"] = "Vulnerable";
  host.lines["spectre_v2"] = "Mitigation: Retpolines, IBPB: conditional, IBRS_FW, STIBP: conditional, RSB filling";
  CHECK(files_exposed(host, "retbleed=auto") == Names{"spectre_v2"});
  host.lines["gather_data_sampling"] = "Mitigation: Microcode";
  CHECK(files_exposed(host, "retbleed=auto").empty());
}

TEST_CASE("PTI that was forced on is not called needless") {
  auto host = zen3_host();
  host.lines["meltdown"] = "Not affected";
  CHECK(files_exposed(host, "pti=on").empty());
  boot_with(host, "pti=on");
  host.cpu.pti_flag = true;
  CHECK(files_exposed(host, GENERATE("pti=off", "defaults")) == Names{"kaslr"});
}

TEST_CASE("the default, spelled out, is not blamed for a line that the rules cannot explain") {
  auto host = zen3_host();
  host.lines["next_flaw"] = "Mitigation: Something new";
  boot_with(host, "mitigations=auto");
  CHECK(model::usual_reboots_of(host.watch()).present.is_proven_none());
  boot_with(host, "mitigations=auto,nosmt");
  CHECK_FALSE(model::usual_reboots_of(host.watch()).present.is_proven_none());
}
