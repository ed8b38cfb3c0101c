#include "render/summary/sections.hpp"
#include "render/terminal/terminal.hpp"
#include "render/words/explanation.hpp"
#include "support/catch.hpp"
#include "support/host.hpp"

namespace {

// Of its kernel code's samples, this share is at returns.
model::Tally returning_tally(double samples, double share) {
  auto tally = database_tally(samples);
  tally.in_thunks[model::Thunk::returns] = 0.3 * samples * share;
  return tally;
}

struct SafeRetHost : PretendHost {
  SafeRetHost() {
    cpu = x86("AuthenticAMD", 25, 1, 1);
    lines = {{"spec_rstack_overflow", "Mitigation: Safe RET"}};
    probes.probes["safe_ret"] = {.rounds = 20, .by_core_type = {steady(10)}};
    runs({{"postgres", returning_tally(100000, 0.1)}});
  }

  void runs(const std::map<std::string, model::Tally>& services) {
    profile = profile_of(services);
    add_thunk_calibration(*profile);
  }
};

}  // namespace

TEST_CASE_METHOD(SafeRetHost, "kernel code is slowed by how often it returns, on this host's own evidence") {
  const auto found = overhead();
  CHECK(found.kernel_code_slow_down->value == Approx(0.25).margin(0.003));
  CHECK(found.kernel_code_slow_down->high < 4 * found.kernel_code_slow_down->low);
  CHECK(found.by_source.at(model::Source::this_host) == Approx(found.ratio.value).epsilon(0.01));
  CHECK(found.by_part.at(model::CostPart::entry_and_exit).value == Approx(0.1 * 8 * 10 / 400).epsilon(0.01));
  CHECK_FALSE(watch().cost_of("syscall")->microarchitecture);
  CHECK(watch().cost_of("syscall")->floor_seconds.value == Approx(320e-9));
}

TEST_CASE_METHOD(SafeRetHost, "each service pays for its own returns") {
  runs({{"proxy", returning_tally(50000, 0.25)}, {"backup", returning_tally(50000, 0.02)}});
  const auto services = overhead().services;
  // In proportion to its marks it would be 62.5%, but the loss levels off below the replica's 75%.
  CHECK(services.at(0).own.kernel_code_slow_down->value == Approx(0.55).margin(0.02));
  CHECK(services.at(1).own.kernel_code_slow_down->value == Approx(0.05).margin(0.005));
}

TEST_CASE_METHOD(SafeRetHost, "more marks always cost more, and never more than the replica loses") {
  double last = 0;
  for (const double share : {0.05, 0.1, 0.2, 0.4, 0.8, 1.0}) {
    runs({{"proxy", returning_tally(100000, share)}});
    const auto slowed = overhead().kernel_code_slow_down.value();
    CHECK(slowed.value > last);
    CHECK(slowed.value < profile->thunk_trials[model::Thunk::returns].loss.value);
    CHECK(slowed.high < 0.95);
    last = slowed.value;
  }
}

TEST_CASE("real code's loss differs less between two CPUs than the replica's does") {
  const auto added = [](double loss) {
    return model::thunk_fit.added_to_datagrams(model::ReturnThunk::safe_ret, loss);
  };
  CHECK(added(0) == 0);
  // The thunk adds 3 and 6 times the replica's own time, as on a Zen 3 and a Zen 5.
  CHECK(added(6.0 / 7) / added(3.0 / 4) == Approx(1.4).margin(0.2));
}

TEST_CASE("a jump to a return never costs real code more than it costs the replica, however little that is") {
  const auto kind = GENERATE(model::ReturnThunk::plain, model::ReturnThunk::its);
  const double loss = GENERATE(0.001, 0.01, 0.05, 0.2, 0.5);
  CHECK(model::thunk_fit.added_to_datagrams(kind, loss) < model::as_added_time(loss));
}

TEST_CASE_METHOD(SafeRetHost, "retpolines are priced by their marks, unless most of those could not be seen") {
  lines = {{"spectre_v2", "Mitigation: Retpolines"}};
  auto tally = database_tally(1000000);
  tally.in_thunks[model::Thunk::retpoline] = 300000 * 0.1;
  runs({{"proxy", tally}});
  profile->thunk_trials[model::Thunk::retpoline] = {model::Estimate::exactly(0.4), 4000, 1000};
  profile->sees_indirect_calls = true;
  CHECK(overhead().kernel_code_slow_down->value == Approx(0.16 * model::thunk_fit.retpolines.value).epsilon(0.01));
  profile->sees_indirect_calls = false;
  CHECK(overhead().kernel_code_slow_down->value == Approx(0.025));
  CHECK_THAT(render::to_terminal(render::explanation_of(watch()), false), Contains("understate"));
}

TEST_CASE_METHOD(SafeRetHost, "two slow-downs of the kernel's code multiply, and so stay under all of it") {
  lines["retbleed"] = "Mitigation: IBPB";
  cpu = x86("AuthenticAMD", 23, 49, 0);
  profile.reset();
  CHECK(overhead().kernel_code_slow_down->value == Approx(1 - (1 - 0.72) * (1 - 0.48)));
}

TEST_CASE_METHOD(SafeRetHost, "few samples lean on the published price, and none on it alone") {
  runs({{"postgres", returning_tally(100, 0.1)}});
  CHECK(overhead().by_source.at(model::Source::published) > overhead().ratio.value / 2);
  profile = profile_of({{"postgres", database_tally(10000)}});
  CHECK(overhead().kernel_code_slow_down->value == Approx(0.48));
  CHECK_THAT(watch().workload.would_narrow.at(0), Contains("CAP_SYSLOG"));
}

TEST_CASE_METHOD(SafeRetHost, "time with interrupts off hides its returns, and is not taken to have none") {
  auto tally = returning_tally(100000, 0.05);
  tally.late = 15000;
  runs({{"postgres", tally}});
  CHECK(overhead().kernel_code_slow_down->value == Approx(0.25 * (0.5 + 0.5 * 0.7)).margin(0.005));
}

TEST_CASE_METHOD(SafeRetHost, "the figure does not jump when the profiler stops, and its interval widens") {
  runs({{"postgres", returning_tally(10000, 0.1)}});
  model::Tracker tracker{{}};
  std::vector<model::Overhead> found;
  for (std::uint64_t step = 0; step < 30; ++step) {
    if (step == 15)
      std::tie(profile->outcome.health, profile->recent) = std::pair{base::Health::failed, model::Samples{}};
    const auto now = tracker.advance(readings_after(step), probes, at(10.0 * static_cast<double>(step)), profile);
    if (step >= 14) found.push_back(now.workload.overhead.value());
  }
  CHECK(found.front().method == model::Method::profiler);
  CHECK(found.back().method == model::Method::system_time);
  for (const auto& one : found) CHECK(one.ratio.value == Approx(found.front().ratio.value).epsilon(0.15));
  CHECK(found.back().ratio.low < found.front().ratio.low);
}

TEST_CASE_METHOD(SafeRetHost, "the explanation's lines add up, and name the flaw and the evidence") {
  lines["spectre_v2"] = "Mitigation: Retpolines; RSB filling";
  events[model::Event::context_switch] = 500000;
  const auto text = render::to_terminal(render::explanation_of(watch()), false);
  double sum = 0;
  for (const auto line : base::lines(text)) {
    if (base::contains(line, "% = ")) sum += base::to_number<double>(base::cut(line, '%').first).value();
  }
  CHECK(sum == Approx(100 * overhead().ratio.value).margin(0.05));
  CHECK_THAT(text, Contains("return_thunk (Safe RET), against SRSO. Measured here") &&
                       Contains("RSB filling, against Spectre v2. Published"));
}

TEST_CASE_METHOD(SafeRetHost, "the counters of the interval's ends hold that of the estimate") {
  const auto snapshot = watch(3);
  const auto seconds = snapshot.all_overhead_seconds.value();
  CHECK(seconds.value == Approx(snapshot.overhead_seconds.at("return_thunk")));
  CHECK(0 < seconds.low);
  CHECK(seconds.low < seconds.value);
  CHECK(seconds.value < seconds.high);
}

TEST_CASE_METHOD(SafeRetHost, "a host that is idle or nearly so is shown a typical workload, and told so") {
  CHECK_FALSE(watch().workload.typical);
  profile.reset();
  user_seconds = system_seconds = GENERATE(0.1, 0.4);
  const auto rows = render::overhead_section(watch()).rows;
  CHECK(rows.at(0).value == (user_seconds < 0.25 ? "too idle" : "21%"));
  CHECK(
      std::ranges::any_of(rows, [](const auto& row) { return base::contains(row.value, "not this host's own work"); }));
  CHECK(watch().workload.typical->ratio.value == Approx(150000 * 80e-9 + 0.4 * 0.48));
}

TEST_CASE_METHOD(SafeRetHost, "guests' exits and restricted services are named as left out") {
  guest_seconds = 3;
  profile->recent.restricted["postgres"] = {"ssbd"};
  std::string text;
  for (const auto& row : render::overhead_section(watch()).rows) text += row.value;
  CHECK_THAT(text, Contains("each exit from a guest is not counted") && Contains("postgres (ssbd)"));
  CHECK(watch().workload.unpriced.contains("guest_exits"));
}

TEST_CASE_METHOD(PretendHost, "the BHI loop is priced by its replica, and paid by calls and not by faults") {
  lines = {{"spectre_v2", "Mitigation: Enhanced / Automatic IBRS; BHI: SW loop, KVM: SW loop"}};
  probes.probes["bhi_loop"] = {.rounds = 20, .by_core_type = {steady(40)}};
  profile = profile_of({{"postgres", database_tally(10000)}});
  events[model::Event::page_fault] = GENERATE(0U, 5000000U);
  CHECK(overhead().by_mechanism.at("bhi_loop") == Approx(0.1 * 40 / 400).epsilon(0.01));
}

TEST_CASE_METHOD(PretendHost, "arm64 has a figure with no reference, where its loop can be replayed") {
  cpu = {.model_name = "Arm implementer 0x41 part 0xd0c", .is_arm = true};
  kernel.boot_flags = {{"kpti=0"}};
  lines = {{"spectre_v2", "Mitigation: CSV2, BHB"}};
  profile = profile_of({{"postgres", database_tally(10000)}});
  CHECK(watch().workload.unpriced == std::set<std::string>{"branch_history_clearing"});
  probes.probes["bhi_loop"] = {.rounds = 20, .by_core_type = {steady(24)}};
  for (auto& [name, probe] : probes.probes) probe.by_core_type[0].cycle.reset();
  CHECK(overhead().by_mechanism.at("branch_history_clearing") == Approx(0.1 * 24 / 400).epsilon(0.01));
  CHECK(watch().workload.unpriced.empty());
}

TEST_CASE_METHOD(SafeRetHost, "a reference's price of kernel code stands") {
  add_reference();
  CHECK(overhead().kernel_code_slow_down->value == Approx(0.2));
}
