#pragma once

#include <map>
#include <string>

#include "model/prices/thunk_fit.hpp"
#include "model/tracker.hpp"
#include "support/time.hpp"

// Made-up hosts and workloads, with round numbers.

using Lines = std::map<std::string, std::string>;

inline model::Vulnerabilities flaws(const Lines& lines) {
  model::Vulnerabilities parsed;
  for (const auto& [name, line] : lines) parsed[name] = model::parse_status(name, line);
  return parsed;
}

inline model::Processor x86(const char* vendor, int family, int model, int stepping) {
  return {.vendor = vendor, .family = family, .model = model, .stepping = stepping};
}

inline model::Processor cascade_lake() { return x86("GenuineIntel", 6, 85, 7); }

inline model::Timing timing(double typical_ns, double quiet_ns, double gigahertz) {
  using base::Seconds;
  return {.typical = Seconds{typical_ns * 1e-9}, .quiet = Seconds{quiet_ns * 1e-9}, .cycle = Seconds{1e-9 / gigahertz}};
}

inline model::Timing steady(double nanoseconds) { return timing(nanoseconds, nanoseconds, 3); }

inline model::Timings timings(const std::map<std::string, model::Timing>& probes) {
  model::Timings all;
  for (const auto& [name, one] : probes) all.probes[name] = {.rounds = 20, .by_core_type = {one}};
  return all;
}

// The places are user, leaving, entering, copying and kernel.
inline model::Tally null_call_tally(double samples) { return {{0, 0.6 * samples, 0.3 * samples, 0, 0.1 * samples}}; }
inline model::Tally computing_tally(double samples) { return {{samples}, samples, samples}; }

// A tenth of its time is in null calls, and three tenths in other kernel code.
inline model::Tally database_tally(double samples) {
  auto tally = null_call_tally(0.1 * samples);
  tally += {{0.6 * samples, 0, 0, 0, 0.3 * samples}, 0.6 * samples, 0};
  return tally;
}

// Each sample is a millisecond.
inline model::Profile profile_of(const std::map<std::string, model::Tally>& services) {
  model::Profile profile{.null_calls = null_call_tally(4000), .cpus_sampled = 2, .cpus_online = 2};
  for (const auto& [name, tally] : services) profile.recent.add(name, tally, base::Seconds{1e-3});
  profile.samples = profile.recent.total().count();
  return profile;
}

// The replica loses what it does on a Zen 3. Kernel code with a tenth of its samples at returns then loses 25%.
inline void add_thunk_calibration(model::Profile& profile) {
  constexpr double replica_loss = 0.75;
  const double loss = model::as_share(model::thunk_fit.added_to_datagrams(model::ReturnThunk::safe_ret, replica_loss));
  profile.has_symbols = true;
  profile.datagrams = {.places = {0, 0, 0, 0, 2000}, .in_thunks = {{2000 * 0.1 * loss / 0.25, 0}}};
  profile.thunk_trials[model::Thunk::returns].loss = model::Estimate::exactly(replica_loss);
}

struct PretendHost {
  Lines lines{{"meltdown", "Mitigation: PTI"}};
  model::Processor cpu = cascade_lake();
  model::Kernel kernel{"6.12.0"};
  model::Timings probes =
      timings({{"syscall", steady(400)}, {"tcp_round_trip", steady(11600)}, {"tlb_refill", steady(0)}});
  std::vector<model::Reference> references;
  std::optional<model::Profile> profile;
  // In ten seconds, on two CPUs.
  double user_seconds = 6;
  double system_seconds = 4;
  double guest_seconds = 0;
  std::map<model::Event, std::uint64_t> events{
      {model::Event::context_switch, 0}, {model::Event::interrupt, 0}, {model::Event::page_fault, 0}};

  // Three quarters of a call are then mitigation, and a fifth of the kernel's code.
  void add_reference() {
    references.push_back({cpu, kernel.release, false, {{"syscall", steady(100)}, {"tcp_round_trip", steady(8400)}}});
  }

  [[nodiscard]] model::Readings readings_after(std::uint64_t steps) const {
    using model::CpuMode;
    const auto ticks = [&](double seconds) { return steps * static_cast<std::uint64_t>(std::lround(100 * seconds)); };
    model::Readings readings{.processor = cpu, .kernel = kernel, .events = events};
    if (!lines.empty()) readings.vulnerabilities = flaws(lines);
    readings.cpu = {{{CpuMode::user, ticks(user_seconds)},
                     {CpuMode::system, ticks(system_seconds)},
                     {CpuMode::guest, ticks(guest_seconds)},
                     {CpuMode::idle, ticks(20 - user_seconds - system_seconds - guest_seconds)}},
                    base::Seconds{0.01},
                    2};
    for (auto& [event, count] : readings.events) count *= steps;
    return readings;
  }

  [[nodiscard]] model::Snapshot watch(std::uint64_t steps = 1) const {
    model::Tracker tracker{{.references = references}};
    model::Snapshot snapshot;
    for (std::uint64_t step = 0; step <= steps; ++step) {
      snapshot = tracker.advance(readings_after(step), probes, at(10.0 * static_cast<double>(step)), profile);
    }
    return snapshot;
  }

  [[nodiscard]] model::Overhead overhead() const { return watch().workload.overhead.value(); }
};
