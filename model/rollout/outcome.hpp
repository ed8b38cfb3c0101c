#pragma once

#include <set>

#include "base/names.hpp"
#include "model/comparison/verdict.hpp"
#include "model/rollout/strata.hpp"

namespace model::gate {

enum class Decision { go, hold, wait };
constexpr auto names_of(Decision /*tag*/) {
  using enum Decision;
  return std::to_array<base::Named<Decision>>({{go, "go"}, {hold, "hold"}, {wait, "wait"}});
}

// The first two hold a rollout, and the rest make it wait. They are in the order in which they are told.
enum class Reason {
  some_hosts_hurt,
  costly,
  kernel_not_seen,
  rolled_back,
  hosts_lost,
  hosts_vanished,
  hosts_drained,
  partial_data,
  several_kernels,
  no_canaries,
  no_controls,
  loads_differ,
  too_few_hosts,
  only_system_time,
  too_soon,
  some_hosts_suspect,
  too_uncertain,
};
constexpr auto names_of(Reason /*tag*/) {
  using enum Reason;
  return std::to_array<base::Named<Reason>>({{some_hosts_hurt, "some_hosts_hurt"},
                                             {costly, "costly"},
                                             {kernel_not_seen, "kernel_not_seen"},
                                             {rolled_back, "rolled_back"},
                                             {hosts_lost, "hosts_lost"},
                                             {hosts_vanished, "hosts_vanished"},
                                             {hosts_drained, "hosts_drained"},
                                             {partial_data, "partial_data"},
                                             {several_kernels, "several_kernels"},
                                             {no_canaries, "no_canaries"},
                                             {no_controls, "no_controls"},
                                             {loads_differ, "loads_differ"},
                                             {too_few_hosts, "too_few_hosts"},
                                             {only_system_time, "only_system_time"},
                                             {too_soon, "too_soon"},
                                             {some_hosts_suspect, "some_hosts_suspect"},
                                             {too_uncertain, "too_uncertain"}});
}

constexpr bool holds(Reason reason) { return reason <= Reason::costly; }
constexpr bool is_about_lost_hosts(Reason reason) {
  return reason >= Reason::rolled_back && reason <= Reason::hosts_drained;
}
constexpr bool is_about_a_figure(Reason reason) { return reason >= Reason::some_hosts_suspect; }
constexpr bool time_may_settle(Reason reason) {
  return is_about_a_figure(reason) || reason == Reason::too_soon || reason == Reason::loads_differ;
}

// Each change is a ratio at equal load.
struct RolloutSignal {
  std::optional<Change> change;  // the patched hosts' less the controls'
  std::optional<double> own;     // the patched hosts' by themselves
  std::optional<double> shared;  // the controls' over the same hours
  std::size_t compared = 0;      // the patched hosts that had controls
  Verdict verdict = Verdict::inconclusive;
};

struct HurtHosts {
  std::vector<std::string> names;
  Change change;
  HostLabels in_common;
  std::optional<Change> of_the_rest;
};

// This is the answer for one group, or for the whole fleet.
struct Outcome {
  std::map<Series, RolloutSignal> signals;
  // Each reason comes with the hosts that it is about, where it is about some.
  std::map<Reason, std::vector<std::string>> reasons;
  std::optional<HurtHosts> hurt;   // or those that are suspected
  Hours hours = Hours::usual;      // the look that the figures are from
  std::map<Hours, Change> doubts;  // the other looks that make a cost likely
  std::size_t patched = 0;
  std::size_t controls = 0;

  [[nodiscard]] Decision decision() const;
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] bool has(Reason reason) const { return reasons.contains(reason); }
  // Returns the change in all CPU time, or else the change in system time.
  [[nodiscard]] std::optional<std::pair<Series, Change>> leading_change() const;
};

}  // namespace model::gate
