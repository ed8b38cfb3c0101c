#include "support/catch.hpp"
#include "support/host.hpp"
#include "support/random.hpp"

namespace {

using model::CostPart;
using Names = std::set<std::string>;

struct CalibratedHost : PretendHost {
  CalibratedHost() {
    add_reference();
    profile = profile_of({{"postgres", database_tally(10000)}});
  }
};

double width_of(const model::Estimate& estimate) { return estimate.high - estimate.low; }

bool is_ordered(const model::Estimate& ratio) {
  return std::isfinite(ratio.value + ratio.low + ratio.high) &&
         std::ranges::is_sorted(
             std::array{0.0, ratio.low, ratio.value * (1 + 1e-12), ratio.high * (1 + 1e-11), 1.0001});
}

}  // namespace

TEST_CASE_METHOD(CalibratedHost, "the overhead is each part's time by the share of it that is mitigation") {
  const auto found = overhead();
  CHECK(found.basis == model::Basis::calibrated);
  CHECK(found.method == model::Method::profiler);
  CHECK(found.by_part.at(CostPart::entry_and_exit).value == Approx(0.1 * 0.75).epsilon(0.01));
  CHECK(found.by_part.at(CostPart::kernel_code).value == Approx(0.3 * 0.2).epsilon(0.01));
  CHECK(found.ratio.value == Approx(0.135).epsilon(0.01));
  CHECK(found.syscall_boundary_ratio == Approx(0.09));
  CHECK(found.kernel_ratio == Approx(0.4));
  CHECK(found.calls_per_cpu_second == Approx(0.1 / 400e-9).epsilon(0.01));
}

TEST_CASE_METHOD(CalibratedHost, "leaving counts calls only where context switches do not lengthen it") {
  profile->recent.services["postgres"][model::Place::leaving] += 450;
  profile->recent.services["postgres"][model::Place::user] -= 450;
  events = {{model::Event::context_switch, 1000}};
  CHECK(overhead().calls_per_cpu_second == Approx(0.15 / 400e-9).epsilon(0.01));
  events = {{model::Event::context_switch, 1000000}};
  CHECK(overhead().calls_per_cpu_second == Approx(0.1 / 400e-9).epsilon(0.01));
}

TEST_CASE_METHOD(CalibratedHost, "copying is kernel time that no mitigation slows") {
  profile = profile_of({{"backup", {{5000, 0, 0, 5000, 0}}}});
  CHECK(overhead().kernel_ratio == Approx(0.5));
  CHECK(overhead().ratio.value < 0.001);
}

TEST_CASE_METHOD(CalibratedHost, "TLB refills are charged to sprawling code, not to a tight loop") {
  probes.probes["tlb_refill"].by_core_type = {steady(200)};
  CHECK(overhead().by_part.at(CostPart::tlb_refill).value == Approx(0.05).epsilon(0.05));
  profile = profile_of({{"postgres", database_tally(5000)}, {"loop", computing_tally(5000)}});
  CHECK(overhead().by_part.at(CostPart::tlb_refill).value == Approx(0.025).epsilon(0.1));
  auto loop = null_call_tally(1000);
  profile = profile_of({{"loop", loop += computing_tally(9000)}});
  CHECK(overhead().by_part.at(CostPart::tlb_refill).value == 0);
  CHECK(overhead().by_part.at(CostPart::tlb_refill).high > 0.04);
}

TEST_CASE_METHOD(CalibratedHost, "faults pay for entering the kernel, and so do interrupts of user code") {
  profile = profile_of({{"compiler", computing_tally(10000)}});
  events = {{model::Event::page_fault, 1000000}, {model::Event::interrupt, 2000000}};
  CHECK(overhead().by_part.at(CostPart::entry_and_exit).value == Approx(2e6 * 300e-9 / 10).epsilon(0.01));
}

TEST_CASE_METHOD(CalibratedHost, "a context switch pays for what it takes beyond the slow-down of its code") {
  lines["spectre_v2"] = "Mitigation: Retpolines; IBPB: always-on";
  probes.probes["context_switch"].by_core_type = {steady(4000)};
  references[0].probes["context_switch"] = steady(1200);
  events = {{model::Event::context_switch, 100000}};
  CHECK(overhead().by_mechanism.at("ibpb_always") == Approx(1e5 * 2000e-9 / 10));
}

TEST_CASE_METHOD(CalibratedHost, "the reference follows this host's clock") {
  references[0].probes = {{"syscall", timing(200, 200, 1.5)}, {"tcp_round_trip", timing(16800, 16800, 1.5)}};
  CHECK(overhead().ratio.value == Approx(0.135).epsilon(0.01));
}

TEST_CASE_METHOD(CalibratedHost, "a difference from another kernel counts only as far as the mechanisms explain") {
  const auto alike = overhead();
  references[0].kernel = "5.10.0";
  CHECK(overhead().by_part.at(CostPart::kernel_code).value == Approx(0.3 * 0.05).epsilon(0.01));
  CHECK(overhead().by_part.at(CostPart::kernel_code).high > alike.by_part.at(CostPart::kernel_code).value);
}

TEST_CASE_METHOD(CalibratedHost, "only a reference from the same model of CPU is used") {
  const auto change = GENERATE(
      as<void (*)(model::Processor&)>{}, [](auto& other) { other.stepping = 4; },
      [](auto& other) { other.model = 106; }, [](auto& other) { other.hypervisor = true; });
  change(references[0].processor);
  CHECK(overhead().basis == model::Basis::modelled);
  CHECK_THAT(watch().workload.would_narrow.at(0), Contains("those given are for other CPUs"));
  add_reference();
  CHECK(overhead().basis == model::Basis::calibrated);
}

TEST_CASE_METHOD(CalibratedHost, "a reference that is slower than this host does not make its mitigations free") {
  references[0].probes["tcp_round_trip"] = steady(20000);
  CHECK(overhead().by_part.at(CostPart::kernel_code).value > 0);
  CHECK_FALSE(watch().cost_of("tcp_round_trip")->overhead);
  references[0].probes["syscall"] = steady(450);
  CHECK(overhead().basis == model::Basis::modelled);
  CHECK_THAT(watch().workload.would_narrow.at(0), Contains("slower"));
}

TEST_CASE_METHOD(CalibratedHost, "a slight mechanism does not explain a large difference from the reference") {
  lines = {{"spectre_v2", "Mitigation: Enhanced IBRS"}};
  CHECK(overhead().ratio.value < 0.02);
  CHECK(overhead().ratio.high > 0.1);
}

TEST_CASE_METHOD(CalibratedHost, "the quiet cost is read by its own clock") {
  auto& idle_canary = references[0].probes["syscall"] = timing(300, 100, 1);
  idle_canary.quiet_cycle = steady(100).cycle;
  CHECK(overhead().by_part.at(CostPart::entry_and_exit).value == Approx(0.075).epsilon(0.01));
}

TEST_CASE_METHOD(CalibratedHost, "no samples at the boundary are no calls, and only the top allows for some") {
  profile = profile_of({{"a", computing_tally(30)}, {"b", computing_tally(30)}});
  CHECK(overhead().calls_per_cpu_second == 0);
  CHECK(overhead().by_part.at(CostPart::entry_and_exit).high > 0.05);
  CHECK(overhead().ratio.value > 0);
  CHECK(watch().advice.empty());
}

TEST_CASE_METHOD(CalibratedHost, "a probe that sees no cost does not make its mechanism free") {
  references.clear();
  lines = {{"spectre_v2", "Mitigation: Retpolines"}};
  probes.probes["indirect_branch"].by_core_type = {steady(0)};
  CHECK(overhead().by_mechanism.at("retpoline") > 0.005);
}

TEST_CASE_METHOD(PretendHost, "an Arm kernel may isolate page tables without saying so") {
  cpu = {.model_name = "Arm implementer 0x41 part 0xd0c", .is_arm = true};
  lines = {{"meltdown", "Not affected"}};
  CHECK_FALSE(watch().workload.overhead);
  kernel.boot_flags = {{"kpti=0"}};
  CHECK(overhead().ratio.value == 0);
}

TEST_CASE_METHOD(CalibratedHost, "a reference narrows the interval, and so does the profiler") {
  const auto best = overhead().ratio;
  CHECK(watch().workload.would_narrow.empty());
  references.clear();
  const auto modelled = overhead().ratio;
  CHECK(width_of(modelled) / modelled.value > width_of(best) / best.value);

  profile->outcome = {base::Health::unavailable, "it needs root"};
  CHECK(overhead().method == model::Method::system_time);
  CHECK(width_of(overhead().ratio) > 2 * width_of(modelled));
  CHECK(overhead().ratio.low < modelled.value);
  CHECK(overhead().ratio.high > modelled.value);
  CHECK_FALSE(overhead().syscall_boundary_ratio);
  CHECK_THAT(watch().workload.would_narrow.at(0), Contains("it needs root"));
}

TEST_CASE_METHOD(CalibratedHost, "samples that cannot be trusted are not used") {
  SECTION("no entry was learned") { profile->null_calls = {{100, 0, 0, 0, 100}}; }
  SECTION("there are too few") { profile = profile_of({{"postgres", database_tally(20)}}); }
  SECTION("guests ran") { guest_seconds = 5; }
  CHECK(overhead().method == model::Method::system_time);
  CHECK(watch().workload.would_narrow.size() == 1);
}

TEST_CASE_METHOD(CalibratedHost, "without sysret the calls are still counted, but the boundary is unknown") {
  profile->null_calls = {{2400, 0, 1200, 0, 400}};
  CHECK(overhead().ratio.value == Approx(0.135).epsilon(0.01));
  CHECK_FALSE(overhead().syscall_boundary_ratio);
}

TEST_CASE_METHOD(CalibratedHost, "busy time on a CPU that is not sampled still counts as busy") {
  profile->cpus_sampled = 1;
  user_seconds += 10;
  CHECK(overhead().ratio.value == Approx(0.135 / 2).epsilon(0.01));
  CHECK(overhead().services.back().busy_ratio == Approx(0.5));
}

TEST_CASE_METHOD(CalibratedHost, "services are the dearest five and the rest, and add up") {
  std::map<std::string, model::Tally> services{{"computes", computing_tally(5000)}};
  for (int index = 1; index <= 7; ++index) services["s" + std::to_string(index)] = database_tally(200.0 * index);
  profile = profile_of(services);
  const auto found = overhead();
  std::string names;
  double sum = 0;
  for (const auto& service : found.services) {
    names += service.name + " ";
    sum += service.of_host().value;
  }
  CHECK(names == "s7 s6 s5 s4 s3 other ");
  CHECK(sum == Approx(found.ratio.value));
}

TEST_CASE_METHOD(CalibratedHost, "the counter grows by the ratio of the busy time, and stands still without one") {
  CHECK(watch(12).overhead_seconds.at("pti") == Approx(0.135 * 120).epsilon(0.01));
  user_seconds = system_seconds = 0.1;
  CHECK(watch(12).overhead_seconds.empty());
}

TEST_CASE_METHOD(PretendHost, "an idle host has no ratio, and the probes' own work does not make it busy") {
  user_seconds = 0.1;
  system_seconds = 0.6;
  CHECK(watch().workload.overhead);
  model::Tracker tracker{{}};
  tracker.advance(readings_after(0), probes, at(0));
  probes.cpu_spent = base::Seconds{0.5};
  CHECK(tracker.advance(readings_after(1), probes, at(10)).workload.why_no_overhead == "the host is idle");
}

TEST_CASE_METHOD(PretendHost, "the overhead is 0 where every line is known to cost nothing") {
  lines = {{"meltdown", "Vulnerable"},
           {"l1tf", "Mitigation: PTE Inversion; VMX: vulnerable"},
           {"itlb_multihit", "KVM: Mitigation: VMX unsupported"},
           {"spec_store_bypass", "Mitigation: Speculative Store Bypass disabled via prctl"},
           {"spectre_v1", "Vulnerable: __user pointer sanitization and usercopy barriers only; no swapgs barriers"},
           {"srbds", "Unknown: Dependent on hypervisor status"}};
  SECTION("with a floor") { CHECK(overhead().ratio.high > 0); }
  SECTION("with a reference that is faster") { add_reference(); }
  SECTION("on another architecture") { cpu = {.model_name = "POWER9"}; }
  CHECK(overhead().ratio.value == 0);
  CHECK(overhead().ratio.low == 0);
  CHECK(watch().workload.unpriced.empty());
}

TEST_CASE_METHOD(PretendHost, "a mitigation that has no price is listed, and alone gives no figure") {
  const auto [flaw, line, listed] = GENERATE(table<std::string, std::string, std::string>({
      {"gather_data_sampling", "Mitigation: Microcode", "gather_data_sampling"},
      {"vmscape", "Mitigation: IBPB before exit to userspace", "vmscape"},
      {"next_flaw", "Mitigation: Something new", "next_flaw"},
      {"spectre_v2", "Vulnerable: LFENCE", "spectre_v2"},
      {"next_flaw", "Contained by firmware", "next_flaw"},
      {"spec_store_bypass", "Mitigation: Speculative Store Bypass disabled", "ssbd_always"},
      {"spec_store_bypass", "Mitigation: Speculative Store Bypass disabled via prctl and seccomp", "spec_store_bypass"},
      {"spectre_v2", "Mitigation: CSV2, BHB", "branch_history_clearing"},
  }));
  CAPTURE(line);
  lines[flaw] = line;
  CHECK(overhead().ratio.value > 0);
  CHECK(watch().workload.unpriced == Names{listed});
  lines.erase("meltdown");
  CHECK_FALSE(watch().workload.overhead);
  CHECK(watch().workload.unpriced == Names{listed});
}

TEST_CASE_METHOD(PretendHost, "without the kernel's lines or the syscall probe there is no figure, and a cause") {
  SECTION("no lines") { lines.clear(); }
  SECTION("no probe") { probes.probes.erase("syscall"); }
  CHECK_FALSE(watch().workload.overhead);
  CHECK_FALSE(watch().workload.why_no_overhead.empty());
}

TEST_CASE_METHOD(PretendHost, "another architecture has a figure only with a reference") {
  cpu = {.model_name = "Arm implementer 0x41 part 0xd0c"};
  lines = {{"spectre_v2", "Mitigation: CSV2, BHB"}};
  for (auto& [name, probe] : probes.probes) probe.by_core_type[0].cycle.reset();
  profile = profile_of({{"postgres", database_tally(10000)}});
  CHECK_THAT(watch().workload.why_no_overhead, Contains("reference"));
  add_reference();
  CHECK(overhead().by_mechanism.at("other") == Approx(0.135).epsilon(0.01));
  CHECK(watch().workload.unpriced.empty());

  references[0].probes.erase("tcp_round_trip");
  CHECK(overhead().by_part.at(CostPart::kernel_code).high > 0.1);
  CHECK(watch().workload.unpriced == Names{"kernel_code"});
}

TEST_CASE_METHOD(CalibratedHost, "an event that was not read raises the top, and is not taken as none") {
  const auto known = overhead().ratio;
  events.erase(model::Event::page_fault);
  CHECK(overhead().ratio.value == Approx(known.value));
  CHECK(overhead().ratio.high > known.high + 0.05);
}

TEST_CASE_METHOD(PretendHost, "an event that was missed for a part of the minute raises the top too") {
  using model::Event;
  events[Event::page_fault] = 1000;
  const bool is_read = GENERATE(true, false);
  model::Tracker tracker{{}};
  model::Snapshot snapshot;
  for (std::uint64_t step = 0; step <= 4; ++step) {
    auto readings = readings_after(step);
    if (step == 2 && is_read) readings.events[Event::page_fault] = 0;
    if (step == 2 && !is_read) readings.events.erase(Event::page_fault);
    snapshot = tracker.advance(readings, probes, at(10.0 * static_cast<double>(step)));
  }
  CHECK(snapshot.workload.activity.count_of(Event::page_fault, 1e6).high == 1e6);
  CHECK(snapshot.workload.activity.count_of(Event::interrupt, 1e6).high == 0);
}

TEST_CASE_METHOD(PretendHost, "whatever the figures, the parts add up and every interval holds its value") {
  const int seed = GENERATE(range(0, 300));
  CAPTURE(seed);
  Random random{seed};
  const auto any_timing = [&](double most) {
    const double quiet = random.between(most / 100, most);
    return timing(quiet * random.between(1, 2), quiet, random.between(1, 5));
  };
  const auto any_probes = [&] {
    std::map<std::string, model::Timing> some{{"syscall", any_timing(2000)}};
    for (const auto* name :
         {"context_switch", "page_fault", "tlb_refill", "tcp_round_trip", "verw", "indirect_branch"}) {
      if (!random.one_in(4)) some[name] = any_timing(20000);
    }
    return some;
  };
  const Lines choices{{"meltdown", "Mitigation: PTI"},
                      {"mmio_stale_data", "Mitigation: Clear CPU buffers"},
                      {"retbleed", "Mitigation: IBPB"},
                      {"spec_rstack_overflow", "Mitigation: Safe RET"},
                      {"spectre_v2", "Mitigation: Retpolines; IBPB: always-on; RSB filling; BHI: SW loop"}};
  lines = {{"mds", "Mitigation: Clear CPU buffers"}};
  std::ranges::copy_if(choices, std::inserter(lines, lines.end()), [&](const auto&) { return random.one_in(2); });
  probes = timings(any_probes());
  if (random.one_in(2)) references = {{cpu, random.one_in(2) ? kernel.release : "other", false, any_probes()}};
  if (!random.one_in(3)) {
    model::Tally tally;
    for (auto& place : tally.places) place = random.one_in(3) ? 0 : random.between(0, 3000);
    profile = profile_of({{"a", tally}, {"b", database_tally(random.between(0, 100))}});
    profile->cpus_sampled = 1 + random.below(2);
  }
  user_seconds = random.between(0.6, 10);
  system_seconds = random.one_in(5) ? 0 : random.between(0, 10);
  for (const auto event : base::all_of<model::Event>()) events[event] = random.below(10000000);

  const auto found = overhead();
  CAPTURE(found.ratio.value, found.ratio.low, found.ratio.high);
  CHECK(is_ordered(found.ratio));
  double by_part = 0;
  double by_mechanism = 0;
  for (const auto& [part, ratio] : found.by_part) {
    CAPTURE(base::name_of(part), ratio.value, ratio.low, ratio.high);
    CHECK(is_ordered(ratio));
    by_part += ratio.value;
  }
  for (const auto& [name, ratio] : found.by_mechanism) by_mechanism += ratio;
  CHECK(by_part == Approx(found.ratio.value));
  CHECK(by_mechanism == Approx(found.ratio.value));
  for (const auto& service : found.services) CHECK(is_ordered(service.of_host()));
  if (references.empty()) CHECK(found.ratio.value > 0);
}

TEST_CASE_METHOD(PretendHost, "busy time that the kernel kept the profiler from sampling is not left out") {
  add_reference();
  profile = profile_of({{"db", database_tally(2500)}});  // a quarter of the ten busy seconds
  profile->recent_has_gaps = true;
  CHECK(overhead().services.at(0).busy_ratio == Approx(0.25));
}
