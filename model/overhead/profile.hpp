#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "model/estimate.hpp"
#include "model/kernel_time/kernel_profile.hpp"
#include "model/readings.hpp"

namespace model {

// Where a sample of the profiler found the CPU.
enum class Place { user, leaving, entering, copying, kernel };

enum class Thunk { returns, retpoline };
constexpr auto names_of(Thunk /*tag*/) {
  return std::to_array<base::Named<Thunk>>({{Thunk::returns, "return_thunk"}, {Thunk::retpoline, "retpoline"}});
}

// Plain enough to be sent from one process to another.
template <typename Value>
struct ByThunk {
  std::array<Value, 2> values{};

  Value& operator[](Thunk thunk) { return values.at(static_cast<std::size_t>(thunk)); }
  const Value& operator[](Thunk thunk) const { return values.at(static_cast<std::size_t>(thunk)); }
};

// What a thunk did to a replica of the kernel's code on this CPU.
struct ThunkTrial {
  Estimate loss;        // its share of the time
  double samples = 0;   // only for a retpoline
  double in_thunk = 0;  // its marks
};
using ThunkTrials = ByThunk<ThunkTrial>;

// Numbers of samples.
struct Tally {
  std::array<double, 5> places{};
  // User samples that were compared with the same process's last one, and those on the same page of code as that.
  double compared = 0;
  double on_same_page = 0;
  ByThunk<double> in_thunks;  // each thunk's marks, among those in the kernel
  double late = 0;            // those in the kernel that waited for interrupts to come back on

  double& operator[](Place place) { return places.at(static_cast<std::size_t>(place)); }
  double operator[](Place place) const { return places.at(static_cast<std::size_t>(place)); }
  Tally& operator+=(const Tally& more);
  Tally& operator*=(double factor);

  [[nodiscard]] double count() const;
  // A sample that was leaving is taken in user mode, but its time was spent in the kernel.
  [[nodiscard]] double in_kernel() const { return count() - (*this)[Place::user]; }
};

inline constexpr auto other_services = "other";

struct Samples {
  std::map<std::string, Tally> services;
  std::map<int, Tally> servers;  // some of the same samples again, by the first process of a server that we watch
  Seconds time{};                // the CPU time that they stand for
  std::map<std::string, std::set<std::string>> restricted;  // the services that run with "ssbd" or "stibp" of their own

  void add(const std::string& service, const Tally& tally, Seconds period);
  Samples& operator+=(const Samples& more);
  [[nodiscard]] Tally total() const;
};

struct Profile {
  static constexpr double least_leaving_share = 0.05;

  base::Outcome outcome;
  Tally null_calls;          // of a loop of nothing else, which calibrates all other tallies
  Tally datagrams;           // of a loop that sends them: kernel code whose slow-down the replica tells
  bool has_symbols = false;  // those of the thunks in use
  bool names_functions = false;
  bool sees_indirect_calls = false;
  ThunkTrials thunk_trials;
  Tally earlier;  // of the host before the present window, with older samples counting for less
  Samples recent;
  KernelProfile kernel;          // of the same samples; the tracker takes it out
  bool recent_has_gaps = false;  // some of that time was not sampled, or its samples were lost
  std::size_t cpus_sampled = 0;
  std::size_t cpus_online = 0;
  double samples = 0;
  std::uint64_t lost = 0;
  std::uint64_t throttles = 0;
  Seconds cpu_spent{};

  [[nodiscard]] bool is_starting() const { return outcome.health == base::Health::up && cpus_sampled == 0; }
  [[nodiscard]] std::optional<bool> is_up() const { return is_starting() ? std::nullopt : outcome.is_up(); }
  [[nodiscard]] std::optional<double> coverage() const;
  [[nodiscard]] bool sees_entering() const { return null_calls[Place::entering] > 0; }
  // Leaving the kernel can be seen only on x86-64, and not where FRED has replaced sysret.
  [[nodiscard]] bool sees_leaving() const {
    return null_calls[Place::leaving] > least_leaving_share * null_calls.count();
  }
};

}  // namespace model
