#include "exporter/files/host_file.hpp"
#include "exporter/json/snapshot.hpp"
#include "model/forecast/forecast.hpp"
#include "render/forecast/forecast.hpp"
#include "support/boot_hosts.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

model::Cost cost_with_flags(const model::Snapshot& snapshot, const std::string& flags) {
  return model::forecast_of(snapshot, {.flags = flags}).options.at(0).cost.value();
}

PretendHost unmitigated_skylake() {
  auto host = skylake_host();
  host.kernel.boot_flags = {"pti=off", "mds=off", "spectre_v2=off"};
  host.lines = {{"meltdown", "Vulnerable"},
                {"mds", "Vulnerable; SMT vulnerable"},
                {"spectre_v2", "Vulnerable; IBPB: disabled; STIBP: disabled"}};
  return host;
}

}  // namespace

TEST_CASE("flags that change no cost leave the overhead and its interval as they are") {
  const auto snapshot = skylake_host().watch();
  const auto [overhead, saving] = cost_with_flags(snapshot, "spectre_v2_user=off");
  const auto& now = snapshot.workload.overhead->ratio;
  CHECK(overhead.value == Approx(now.value));
  CHECK(overhead.low == Approx(now.low));
  CHECK(overhead.high == Approx(now.high));
  CHECK(saving.low == 0);
  CHECK(saving.high == 0);
}

TEST_CASE("mitigations=off saves the whole overhead, and one flag its own mechanism's part") {
  const auto snapshot = skylake_host().watch();
  const auto& now = *snapshot.workload.overhead;
  const auto off = cost_with_flags(snapshot, "mitigations=off");
  CHECK(off.overhead.high == 0);
  CHECK(off.saving.value == Approx(now.ratio.value));
  CHECK(off.saving.high == Approx(now.ratio.high));

  const double pti = now.by_mechanism.at("pti");
  const auto [overhead, saving] = cost_with_flags(snapshot, "pti=off");
  CHECK(saving.value == Approx(pti));
  CHECK(overhead.value == Approx((now.ratio.value - pti) / (1 - pti)));
}

// Thomas Munro's getuid on an i7-8550U, whose clock is taken as its highest. His table went into the prices of PTI and
// of IBRS, so this tries the arithmetic and not those prices.
TEST_CASE("from Munro's unmitigated call, the intervals hold his seven others") {
  const double gigahertz = GENERATE(3.4, 4.0);
  auto host = unmitigated_skylake();
  host.probes = timings({{"syscall", timing(85, 85, gigahertz)}});
  host.profile = profile_of({{"getuid", null_call_tally(10000)}});
  const auto snapshot = host.watch();
  for (const auto& [flags, nanoseconds] : std::map<std::string, double>{{"mds=full", 210},
                                                                        {"spectre_v2=ibrs", 377},
                                                                        {"spectre_v2=ibrs mds=full", 515},
                                                                        {"pti=on", 201},
                                                                        {"pti=on mds=full", 341},
                                                                        {"pti=on spectre_v2=ibrs", 503},
                                                                        {"pti=on spectre_v2=ibrs mds=full", 642}}) {
    CAPTURE(gigahertz, flags);
    const auto saving = cost_with_flags(snapshot, flags).saving;
    CHECK(85 * (1 - saving.high) <= nanoseconds);
    CHECK(85 * (1 - saving.low) >= nanoseconds);
  }
}

TEST_CASE("a replica that a thunk slows much raises the forecast for that thunk") {
  auto snapshot = unmitigated_skylake().watch();
  const auto by_list = cost_with_flags(snapshot, "spectre_v2=retpoline");
  snapshot.replica_losses.retpolines = model::Estimate::exactly(0.6);
  const auto by_replica = cost_with_flags(snapshot, "spectre_v2=retpoline");
  CHECK(by_replica.overhead.value > 2 * by_list.overhead.value);
  CHECK(by_replica.overhead.low <= by_list.overhead.low + 1e-3);
}

TEST_CASE("without Safe RET, retpolines are priced afresh") {
  auto snapshot = zen3_host().watch();
  const auto by_list = cost_with_flags(snapshot, "spec_rstack_overflow=off");
  const auto beside_safe_ret = cost_with_flags(snapshot, "tsa=off");
  snapshot.replica_losses.retpolines = model::Estimate::exactly(0.6);
  CHECK(cost_with_flags(snapshot, "spec_rstack_overflow=off").saving.value < by_list.saving.value);
  CHECK(cost_with_flags(snapshot, "tsa=off").saving.value == Approx(beside_safe_ret.saving.value));
}

TEST_CASE("SSBD is forecast by its published range, and STIBP is named as unpriced") {
  const auto forecast =
      model::forecast_of(skylake_host().watch(), {.flags = "spec_store_bypass_disable=on spectre_v2=on"});
  CHECK(forecast.options.at(0).cost->saving.low < -0.34);
  CHECK(forecast.options.at(0).unpriced == std::set<std::string>{"stibp_always"});
}

TEST_CASE("only a cheaper setting that exposes nothing has a saving for the fleet, and the advice agrees") {
  auto host = ice_lake_with_legacy_ibrs();
  const auto snapshot = host.watch();
  const auto& savings = snapshot.safe_savings;
  CHECK_FALSE(savings.contains("spectre_v2=off"));
  const auto saving = cost_with_flags(snapshot, "spectre_v2=auto").saving;
  CHECK(savings.at("spectre_v2=auto").value == Approx(saving.value));  // one core is busy
  CHECK(saving.value < snapshot.workload.overhead->by_mechanism.at("ibrs"));
  const auto advice = std::ranges::find(snapshot.advice, model::Topic::legacy_ibrs, &model::Advice::topic);
  REQUIRE(advice != snapshot.advice.end());
  CHECK(advice->saving.value().value == Approx(saving.value));
  CHECK(zen3_host().watch().safe_savings.empty());
  CHECK(skylake_host().watch().safe_savings.empty());

  host.lines["next_flaw"] = "Mitigation: Something new";
  CHECK(host.watch().safe_savings.empty());
}

TEST_CASE("nosmt gives the threads that go, of which a hybrid CPU has fewer") {
  const auto threads_with = [](const model::Snapshot& snapshot, const char* flags) {
    return model::forecast_of(snapshot, {.flags = flags}).options.at(0).threads;
  };
  auto snapshot = skylake_host().watch();
  snapshot.cpu->online_cpus = 32;
  CHECK(threads_with(snapshot, "nosmt") == -16);
  snapshot.processor->threads_per_core = 32.0 / 24;  // as an i9-13900 has
  CHECK(threads_with(snapshot, "nosmt") == -8);
  snapshot.processor->threads_per_core.reset();
  CHECK(threads_with(snapshot, "nosmt") == std::nullopt);
}

TEST_CASE("a change to a line that is not explained has no cost") {
  auto host = skylake_host();
  host.lines["meltdown"] = "Mitigation: PTI, and a vendor's own";
  CHECK_FALSE(model::forecast_of(host.watch(), {.flags = "pti=off"}).options.at(0).cost);
  CHECK(model::forecast_of(host.watch(), {.flags = "retbleed=off"}).options.at(0).cost);
}

TEST_CASE("an idle host gets a typical database's figures, and none of its own") {
  auto host = GENERATE(skylake_host(), unmitigated_skylake());
  host.user_seconds = host.system_seconds = 0;
  host.profile.reset();
  const auto option = model::forecast_of(host.watch(), {.flags = "spectre_v2=retpoline"}).options.at(0);
  CHECK_FALSE(option.cost);
  CHECK(option.typical->overhead.value > 0);
}

TEST_CASE("a recorded day takes the place of the last seconds") {
  auto quiet = skylake_host();
  quiet.profile = profile_of({{"render", computing_tally(10000)}});
  auto recorded = model::demand_of(skylake_host().watch()).value();
  recorded += model::Demand{recorded};
  const auto forecast = model::forecast_of(quiet.watch(), {.flags = "mitigations=off", .recorded = recorded});
  CHECK(forecast.watched == model::Watched::history);
  CHECK(forecast.options.at(0).cost->saving.value == Approx(skylake_host().overhead().ratio.value));
}

TEST_CASE("another host's check says what this work would pay there") {
  const auto moved = [](const PretendHost& from, const PretendHost& to) {
    const auto other = exporter::parse_host(exporter::to_json(to.watch()), exporter::HostUse::forecast);
    return model::forecast_of(from.watch(), {.other_host = &other});
  };
  CHECK(moved(skylake_host(), unmitigated_skylake()).demand->overhead.high == 0);

  // The way there, and a reboot into the same defences, are the same sum.
  const auto there = moved(unmitigated_skylake(), skylake_host());
  const auto rebooted = cost_with_flags(unmitigated_skylake().watch(), "pti=on mds=full spectre_v2=ibrs").overhead;
  CHECK(there.demand->overhead.value == Approx(rebooted.value).epsilon(0.02));
  CHECK(there.demand->overhead.low < rebooted.low);
  CHECK(there.options.front().reboot.exposes.is_proven_none());
}

TEST_CASE("a mitigation that has no price on the other host is named, and not taken to be free") {
  auto host = unmitigated_skylake();
  host.lines["spec_store_bypass"] = "Mitigation: Speculative Store Bypass disabled";
  const auto other = exporter::parse_host(exporter::to_json(host.watch()), exporter::HostUse::forecast);
  const auto forecast = model::forecast_of(skylake_host().watch(), {.other_host = &other});
  CHECK(forecast.unpriced == std::set<std::string>{"ssbd_always"});
  CHECK(forecast.basis == model::Basis::modelled);
  const auto lead = render::forecast_document(forecast).passages.at(0).blocks;
  CHECK_THAT(std::get<render::Paragraph>(lead.at(1)).text, Contains("That leaves out ssbd_always"));
}

TEST_CASE("every forecast lies in its interval, and saves no more than is paid") {
  const int seed = GENERATE(range(0, 12));
  CAPTURE(seed);
  Random random{seed};
  auto host = std::array{skylake_host, ice_lake_host, zen3_host, unmitigated_skylake}.at(random.below(4))();
  host.probes = timings({{"syscall", steady(random.between(60, 2000))}});
  host.system_seconds = random.between(0.5, 10);
  host.events[model::Event::context_switch] = random.below(2'000'000);
  if (random.one_in(2)) host.profile.reset();
  const auto forecast = model::forecast_of(host.watch());
  REQUIRE_FALSE(forecast.options.empty());
  for (const auto& option : forecast.options) {
    CAPTURE(option.reboot.flags);
    const auto [overhead, saving] = option.cost.value();
    CHECK(std::ranges::is_sorted(std::array{0.0, overhead.low - 1e-9, overhead.value, overhead.high + 1e-9, 1 + 1e-8},
                                 [](double one, double other) { return one < other - 1e-8; }));
    CHECK(saving.low <= saving.value + 1e-9);
    CHECK(saving.value <= saving.high + 1e-9);
    CHECK(saving.value <= forecast.demand->overhead.value + 1e-9);
  }
}
