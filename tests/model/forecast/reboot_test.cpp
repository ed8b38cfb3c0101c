#include "base/text.hpp"
#include "exporter/files/host_file.hpp"
#include "formats/json_input.hpp"
#include "model/forecast/forecast.hpp"
#include "model/forecast/usual_reboots.hpp"
#include "os/file.hpp"
#include "support/boot_hosts.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

// The recording leaves out the flaws that do not affect the CPU, and has what all boots share only once.
model::Snapshot recorded_boot(formats::JsonInput check, const formats::JsonInput& build) {
  for (const auto& file : build.at("files"))
    check.at("vulnerabilities").emplace(file.get<std::string>(), formats::JsonInput{{"status", "Not affected"}});
  for (const auto* field : {"kernel_options", "unprivileged_ebpf"}) check[field] = build.at(field);
  return exporter::parse_host(check.dump(), exporter::HostUse::forecast);
}

// Whatever the kernel's own lines show to be weaker must have been named.
void check_exposure_of_boot(const model::Reboot& reboot, const model::Snapshot& from, const model::Snapshot& to) {
  CHECK(reboot.exposes.unexplained.empty());
  for (const auto& [file, flaw] : *from.vulnerabilities) {
    const auto after = model::protections_in(file, to.vulnerabilities->at(file), *to.processor->smt);
    for (const auto& [opening, protection] : model::protections_in(file, flaw, *from.processor->smt)) {
      CAPTURE(file, base::name_of(opening.attack));
      if (after.contains(opening) && after.at(opening) < protection) CHECK(reboot.exposes.files().contains(file));
    }
  }
}

// Returns whether it left nothing open.
bool check_forecast_of_boot(const model::Snapshot& from, const std::string& flags, const model::Snapshot& to) {
  CAPTURE(from.kernel->release, *from.kernel->boot_flags, flags);
  const auto reboot = model::reboot_rules_of(from).with(flags);
  check_exposure_of_boot(reboot, from, to);
  bool is_exact = reboot.mechanisms.undecided.empty();
  for (const auto mechanism : base::all_of<model::Mechanism>()) {
    CAPTURE(base::name_of(mechanism));
    if (!reboot.mechanisms.undecided.contains(mechanism))
      CHECK(reboot.mechanisms.active.contains(mechanism) == to.mechanisms->active.contains(mechanism));
  }
  for (const auto& [file, flaw] : *to.vulnerabilities) {
    CAPTURE(file);
    const auto state = reboot.states.at(file);
    CHECK((state == flaw.state || state == model::State::unknown));
    is_exact = is_exact && state == flaw.state;
  }
  return is_exact;
}

}  // namespace

// `UPDATE_EXPECTED=1 tests/accuracy/run boot_flags` records these.
TEST_CASE("a forecast gives what Debian's kernels showed when they were booted so") {
  const auto recording =
      formats::parse_json(os::read_file(SOURCE_FOLDER "/tests/model/forecast/real_boots.json", os::table_file_limit));
  std::multiset<std::string> left_open;
  std::size_t boots = 0;
  for (const auto& host : recording) {
    CAPTURE(host.at("cpu"));
    const auto before = recorded_boot(host.at("before"), host.at("build"));
    auto without_build = before;
    without_build.kernel->options.clear();
    for (const auto& shown : host.at("after")) {
      const auto after = recorded_boot(shown, host.at("build"));
      const auto flags = base::join(*after.kernel->boot_flags, " ");
      if (!check_forecast_of_boot(before, flags, after)) left_open.insert(flags);
      // The way back often depends on microcode that an unmitigated boot does not show.
      check_forecast_of_boot(after, std::string{model::default_flags}, before);
      check_forecast_of_boot(without_build, flags, after);
      ++boots;
    }
  }
  CHECK(boots == 91);
  const std::string beside_off = "mitigations=off pti=on mds=full spectre_v2=retpoline";
  // On Zen 2, no file shows whether the CPU would want STIBP all the time anyway. The others hang on changes that
  // came in the middle of a stable series.
  CHECK(left_open == std::multiset<std::string>{beside_off, beside_off, beside_off, "retbleed=off", "retbleed=off",
                                                "mitigations=auto,no_user_kernel,no_guest_host",
                                                "mitigations=auto,no_guest_host,no_cross_thread"});
}

TEST_CASE("call depth tracking takes the place of IBRS, and protects less") {
  const auto reboot = reboot_of(skylake_host(), "retbleed=stuff");
  CHECK(reboot.mechanisms.active_names() == Names{"pti", "verw", "retpoline", "call_depth_tracking"});
  CHECK(openings_named(reboot.exposes) == Names{"Retbleed:user_kernel~", "Retbleed:guest_host~"});
  CHECK(reboot_of(skylake_host(), "spectre_v2=retpoline").exposes.files() == Names{"retbleed"});
}

TEST_CASE("buffers are cleared for as long as any flaw asks for it") {
  CHECK_FALSE(reboot_of(skylake_host(), "mds=off").changes_anything);
  const auto both = reboot_of(skylake_host(), "mds=off tsx_async_abort=off");
  CHECK(both.mechanisms.active_names() == Names{"pti", "ibrs"});
  CHECK(both.exposes.files() == Names{"mds", "tsx_async_abort"});
}

TEST_CASE("to drop a defence that lacks its microcode is an exposure too") {
  auto guest = skylake_host();
  guest.cpu.hypervisor = true;
  guest.cpu.features = {"ibrs", "ibpb", "stibp"};
  guest.lines.erase("tsx_async_abort");
  guest.lines["mds"] = "Vulnerable: Clear CPU buffers attempted, no microcode; SMT Host state unknown";
  CHECK(reboot_of(guest, "mds=off").exposes.files() == Names{"mds"});
}

TEST_CASE("an old kernel's short line does not hide what a flag exposes") {
  auto host = skylake_host();
  host.lines = {{"spectre_v2", "Mitigation: Full retpoline, IBPB"}};
  CHECK(reboot_of(host, "spectre_v2_user=off").exposes.files() == Names{"spectre_v2"});
}

TEST_CASE("nosmt protects between threads, and the way back exposes that") {
  auto host = skylake_host();
  const auto off = reboot_of(host, "nosmt");
  CHECK(off.states.at("mds") == model::State::mitigated);
  CHECK(openings_named(off.protects).contains("MDS:cross_thread"));

  host.kernel.boot_flags = {"nosmt"};
  host.cpu.smt = false;
  host.cpu.smt_control = "off";
  host.lines["mds"] = host.lines["tsx_async_abort"] = "Mitigation: Clear CPU buffers; SMT disabled";
  CHECK(openings_named(reboot_of(host, "defaults").exposes).contains("MDS:cross_thread"));
}

// The expected values are from should_mitigate_vuln() and each flaw's own choice in Linux 6.18's bugs.c.
TEST_CASE("the attack vectors follow the kernel's source") {
  const auto no_guests = reboot_of(zen3_host(), "mitigations=auto,no_guest_host,no_guest_guest");
  CHECK(no_guests.mechanisms.active_names() == Names{"verw", "retpoline", "return_thunk"});
  CHECK(openings_named(no_guests.exposes) == Names{"TSA:guest_host", "TSA:guest_guest"});

  CHECK_FALSE(reboot_of(zen3_host(), "mitigations=auto,no_guest_host").changes_anything);
  const auto only_guests = reboot_of(zen3_host(), "mitigations=,no_user_kernel,no_user_user");
  CHECK(only_guests.mechanisms.active_names() == Names{"retpoline", "return_thunk"});
  CHECK(only_guests.exposes.files() == Names{"spec_store_bypass", "spectre_v1", "tsa"});

  const auto only_peers = reboot_of(zen3_host(), "mitigations=auto,no_user_kernel,no_guest_host");
  CHECK(only_peers.mechanisms.active_names() == Names{"verw"});
  CHECK(openings_named(only_peers.exposes) == Names{"Spectre v1:user_kernel", "Spectre v2:user_kernel",
                                                    "Spectre v2:guest_host", "SRSO:user_kernel", "SRSO:guest_host"});
  CHECK(reboot_of(zen3_host(), "mitigations=auto,no_user_kernel,no_guest_host spec_rstack_overflow=safe-ret")
            .mechanisms.active.contains(model::Mechanism::return_thunk));
}

TEST_CASE("whether no_guest_host drops the defence against BHI depends on a fix that no file shows") {
  const auto reboot = reboot_of(ice_lake_host(), "mitigations=auto,no_guest_host");
  CHECK(reboot.mechanisms.undecided == std::set{model::Mechanism::bhi_loop});
  CHECK(reboot.states.at("spectre_v2") == model::State::unknown);
  CHECK(openings_named(reboot.exposes) == Names{"BHI:user_kernel?", "BHI:guest_host?"});
}

TEST_CASE("a host with eIBRS can keep the defences against BHI and ITS for guests alone") {
  const auto reboot = reboot_of(ice_lake_host(), "spectre_bhi=vmexit indirect_target_selection=vmexit");
  CHECK(reboot.mechanisms.active_names() == Names{"eibrs"});
  CHECK(openings_named(reboot.exposes) == Names{"BHI:user_kernel", "ITS:user_kernel"});
}

TEST_CASE("the present flags are explained by what they leave open") {
  auto host = zen3_host();
  CHECK(model::usual_reboots_of(host.watch()).present.is_proven_none());
  host.kernel.boot_flags = {"mitigations=auto,no_guest_host,no_guest_guest"};
  host.lines["tsa"] = "Mitigation: Clear CPU buffers: user/kernel boundary";  // as a real Linux 7.3 printed
  CHECK(openings_named(model::usual_reboots_of(host.watch()).present.exposure) ==
        Names{"TSA:guest_host", "TSA:guest_guest"});
}

TEST_CASE("a new flag replaces the present one for its setting, and leaves the others") {
  auto host = skylake_host();
  host.kernel.boot_flags = {"nopti", "tsx=on", "nopcid"};
  host.lines["meltdown"] = "Vulnerable";
  CHECK(reboot_of(host, "pti=auto").boot_flags == std::vector<std::string>{"tsx=on", "nopcid", "pti=auto"});
  CHECK(reboot_of(host, "defaults").boot_flags == std::vector<std::string>{"nopcid"});
  CHECK(reboot_of(host, "defaults").kept_flags == std::vector<std::string>{"nopcid"});
  CHECK(reboot_of(host, "pti=auto").states.at("meltdown") == model::State::mitigated);
}

TEST_CASE("the warning about eBPF hides no change behind it") {
  auto host = ice_lake_host();
  host.lines["spectre_v2"] = "Vulnerable: eIBRS with unprivileged eBPF";
  CHECK(openings_named(reboot_of(host, "spectre_bhi=off").exposes) == Names{"BHI:user_kernel", "BHI:guest_host"});
  CHECK(reboot_of(host, "spectre_v2_user=off").exposes.files() == Names{"spectre_v2"});

  host.kernel.boot_flags = {"spectre_v2=eibrs,retpoline"};
  host.lines["spectre_v2"] = "Mitigation: Enhanced / Automatic IBRS + Retpolines; IBPB: conditional; BHI: Retpoline";
  CHECK(openings_named(reboot_of(host, "spectre_v2=auto").exposes).contains("Spectre v2:user_kernel?"));
}

TEST_CASE("SMT that comes back in a guest is an exposure") {
  auto guest = skylake_host();
  guest.cpu.hypervisor = true;
  guest.cpu.smt = false;
  guest.cpu.smt_control = "off";
  guest.lines["mds"] = guest.lines["tsx_async_abort"] = "Mitigation: Clear CPU buffers; SMT Host state unknown";
  guest.lines["spectre_v2"] = "Mitigation: IBRS; IBPB: conditional; RSB filling";
  CHECK(reboot_of(guest, "pti=off").keeps_smt_off_by_hand);
  guest.kernel.boot_flags = {"nosmt"};
  CHECK(openings_named(reboot_of(guest, "defaults").exposes).contains("MDS:cross_thread"));
}

TEST_CASE("the flaws of KVM may be exposed though no guest runs yet") {
  auto host = skylake_host();
  host.lines["l1tf"] = "Mitigation: PTE Inversion";
  host.lines["itlb_multihit"] = "KVM: Mitigation: VMX disabled";
  const auto off = openings_named(reboot_of(host, "mitigations=off").exposes);
  CHECK(off.contains("L1TF:guest_host?"));
  CHECK(off.contains("iTLB multihit:guest_host?"));
  host.lines["itlb_multihit"] = "KVM: Mitigation: VMX unsupported";
  CHECK_FALSE(reboot_of(host, "l1tf=off").changes_anything);
}

TEST_CASE("to take SSBD from the programs under seccomp is an exposure") {
  auto host = skylake_host();
  host.kernel.release = "5.15.0";
  CHECK_FALSE(reboot_of(host, "spec_store_bypass_disable=prctl").changes_anything);
  host.lines["spec_store_bypass"] += " and seccomp";
  CHECK(reboot_of(host, "spec_store_bypass_disable=prctl").exposes.files() == Names{"spec_store_bypass"});
}

TEST_CASE("what is not known is refused with the cause") {
  auto host = skylake_host();
  CHECK_THROWS_WITH(reboot_of(host, "quiet"), Contains("no rule for quiet"));
  CHECK_THROWS_WITH(reboot_of(host, "retbleed=stuf"), Contains("it knows retbleed=auto retbleed=stuff"));
  CHECK_THROWS_WITH(reboot_of(host, "pti=on nopti"), Contains("set the same thing"));
  CHECK_THROWS_WITH(reboot_of(host, "mitigations=auto,no_guest_host"),
                    Contains("came with Linux 6.17, and this kernel, 6.12,"));
  CHECK_THROWS_WITH(reboot_of(zen3_host(), "mitigations=auto,no_guests"), Contains("no rule"));
  CHECK_THROWS_WITH(reboot_of(host, "spectre_v2=eibrs"), Contains("needs a CPU with enhanced"));
  CHECK_THROWS_WITH(reboot_of(host, "retbleed=ibpb"), Contains("needs an AMD CPU"));
  CHECK_THROWS_WITH(reboot_of(host, "tsa=off"), Contains("which this kernel does not know"));
  CHECK_THROWS_WITH(reboot_of(host, " "), Contains("no flag is given"));

  host.cpu.vendor.reset();
  CHECK_THROWS_WITH(reboot_of(host, "pti=off"), Contains("Intel's and AMD's CPUs only"));
}

TEST_CASE("any flags are refused, or give a forecast in which a flaw that turns vulnerable is exposed") {
  const int seed = GENERATE(range(0, 6));
  CAPTURE(seed);
  Random random{seed};
  const auto snapshot = std::array{skylake_host, ice_lake_host, zen3_host}.at(random.below(3))().watch();
  const auto rules = model::reboot_rules_of(snapshot);
  const auto known = model::known_boot_flags();
  int forecasts = 0;
  for (int round = 0; round < 60; ++round) {
    std::string flags;
    for (auto count = 1 + random.below(3); count > 0; --count)
      flags.append(known[random.below(known.size())].text) += ' ';
    if (random.one_in(5)) flags = random.damage(flags);
    CAPTURE(flags);
    try {
      const auto reboot = rules.with(flags);
      ++forecasts;
      for (const auto& [file, state] : reboot.states) {
        const bool is_affected = snapshot.vulnerabilities->at(file).state != model::State::not_affected;
        if (is_affected && state == model::State::vulnerable) CHECK(reboot.exposes.files().contains(file));
      }
    } catch (const base::ParseError& error) {
      CHECK_FALSE(std::string_view{error.what()}.empty());
    }
  }
  CHECK(forecasts > 0);
}
