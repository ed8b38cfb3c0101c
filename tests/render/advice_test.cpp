#include "render/words/advice.hpp"
#include "support/boot_hosts.hpp"
#include "support/catch.hpp"

namespace {

struct AdvisedHost : PretendHost {
  AdvisedHost() { profile = profile_of({{"postgres", database_tally(10000)}}); }

  void become(const PretendHost& host) { PretendHost::operator=(host); }

  // All of it, with each topic in front of its text.
  [[nodiscard]] std::string advice() const {
    std::string text;
    for (const auto& one : watch().advice)
      text.append(base::name_of(one.topic)).append(": " + render::advice_text(one));
    for (const auto* unsafe : {"=off", "nopti", "nospectre", "isable"}) CHECK_THAT(text, !Contains(unsafe));
    return text;
  }
};

}  // namespace

TEST_CASE_METHOD(AdvisedHost, "an ordinary host gets no advice") {
  cpu.pcid = GENERATE(std::optional{true}, std::optional<bool>{});
  cpu.smt_control = GENERATE("on", "notsupported");
  lines["mds"] = "Mitigation: Clear CPU buffers; SMT Host state unknown";
  CHECK(advice().empty());
}

TEST_CASE_METHOD(AdvisedHost, "PTI without PCID has its remedy where the cause is, and the refills as its gain") {
  cpu.pcid = false;
  probes.probes["tlb_refill"].by_core_type = {steady(400)};
  CHECK_THAT(advice(), Contains("pti_without_pcid") && Contains("which take 9.7% (") && Contains("newer CPU"));
  cpu.hypervisor = true;
  CHECK_THAT(advice(), Contains("guest's CPU model"));
  kernel.boot_flags = {{"nopcid"}};
  CHECK_THAT(advice(), Contains("Remove the nopcid"));
  user_seconds = system_seconds = 0;
  CHECK_THAT(advice(), Contains("pti_without_pcid") && !Contains("%"));
  lines["meltdown"] = "Not affected";
  CHECK_THAT(advice(), !Contains("pti_without_pcid"));
}

TEST_CASE_METHOD(AdvisedHost, "a flag is advised in place of legacy IBRS only if it is proven to expose nothing") {
  become(skylake_host());
  CHECK_THAT(advice(), Contains("legacy_ibrs") && Contains("No boot flag is known") && !Contains("stuff"));
  cpu.stepping = 7;
  cpu.hypervisor = true;
  CHECK_THAT(advice(), Contains("ibrs-all"));

  become(ice_lake_with_legacy_ibrs());
  CHECK_THAT(advice(), Contains("Booting with spectre_v2=auto") && Contains("%"));
  kernel.unprivileged_ebpf = GENERATE(std::optional{true}, std::optional<bool>{});
  CHECK_THAT(advice(), Contains("legacy_ibrs") && !Contains("spectre_v2=auto"));
  become(ice_lake_host());
  CHECK(advice().empty());
}

TEST_CASE_METHOD(AdvisedHost, "missing microcode is named only where something is being paid for") {
  lines["gather_data_sampling"] = "Vulnerable: No microcode";
  CHECK_THAT(advice(), !Contains("missing_microcode"));
  lines["mds"] = "Vulnerable: Clear CPU buffers attempted, no microcode; SMT Host state unknown";
  CHECK_THAT(advice(), Contains("missing_microcode") && Contains("mitigates MDS,") && Contains("%"));
  lines["reg_file_data_sampling"] = "Mitigation: Clear Register File";
  CHECK_THAT(advice(), Contains("missing_microcode") && !Contains("%"));
}

TEST_CASE_METHOD(AdvisedHost, "SMT has its cost stated when off, and its exposure when on") {
  become(skylake_host());
  lines.erase("tsx_async_abort");
  CHECK_THAT(advice(), Contains("smt_exposed") && Contains("through MDS") && Contains("nosmt"));
  lines["next_flaw"] = "Mitigation: Something new";
  CHECK_THAT(advice(), Contains("not known what else that would change") && !Contains("nosmt"));
  cpu.hypervisor = true;
  CHECK_THAT(advice(), Contains("Only the hypervisor") && !Contains("nosmt"));
  lines["mds"] = "Mitigation: Clear CPU buffers; SMT disabled";
  cpu.smt_control = "off";
  CHECK_THAT(advice(), Contains("smt_off") && Contains("against MDS counts on it"));
}

TEST_CASE_METHOD(AdvisedHost, "a slow clock source is told with where to look, and no clock is forced") {
  kernel.clock_source = GENERATE("hpet", "acpi_pm", "jiffies");
  CHECK_THAT(advice(), Contains("slow_clock_source: The clock source is " + *kernel.clock_source));
  CHECK_THAT(advice(), Contains("newer firmware") && Contains("Do not force") && !Contains("="));
  cpu.hypervisor = true;
  kernel.available_clock_sources = {{"hpet", "acpi_pm"}};
  CHECK_THAT(advice(), Contains("runs the hypervisor") && Contains("Do not force") && !Contains("="));
  kernel.available_clock_sources->push_back("kvm-clock");
  lines.clear();
  CHECK_THAT(advice(), Contains("also lists kvm-clock") && Contains("Do not force") && !Contains("="));
}

TEST_CASE_METHOD(AdvisedHost, "a clock source that is not known to be slow gets no advice") {
  kernel.clock_source = GENERATE("tsc", "kvm-clock", "xen", "arch_sys_counter", "timebase");
  CHECK(advice().empty());
}

TEST_CASE_METHOD(AdvisedHost, "a service is called syscall-heavy only if it also matters to the host") {
  profile = profile_of({{"proxy", null_call_tally(300)}, {"batch", computing_tally(9700)}});
  CHECK(advice().empty());
  events = {{model::Event::page_fault, 20000000}};
  profile = profile_of({{"compiler", computing_tally(10000)}});
  CHECK(advice().empty());
  profile = profile_of({{"proxy", null_call_tally(3000)}, {"batch", computing_tally(7000)}});
  CHECK_THAT(advice(), Contains("syscall_heavy_service: proxy makes about 2,500,000 system calls"));
}

TEST_CASE_METHOD(AdvisedHost, "a server whose calls run slowed kernel code is advised beside its client") {
  cpu = x86("AuthenticAMD", 25, 1, 1);
  lines = {{"spec_rstack_overflow", "Mitigation: Safe RET"}};
  auto server = null_call_tally(400);
  server += {{1000, 0, 0, 0, 3600}};
  auto client = null_call_tally(2500);
  client += computing_tally(2500);
  profile = profile_of({{"redis-server", server}, {"redis-benchmark", client}});
  CHECK_THAT(advice(), Contains("redis-server makes about") && Contains("redis-benchmark makes about") &&
                           Contains("With half the calls, redis-server would save 42%"));
}
