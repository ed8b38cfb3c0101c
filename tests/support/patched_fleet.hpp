#pragma once

#include "model/rollout/candidate.hpp"
#include "model/rollout/rollout.hpp"
#include "support/patched_host.hpp"

// These hosts stand behind one balancer. They share a daily rhythm and a drift, and boot with cold caches.
// Times are in days since the first patch.
struct PatchedFleet {
  struct Member {
    std::vector<std::pair<double, std::string>> kernels;  // the day on which it left "1" for each
    double cost = 1;                                      // on any other kernel than "1"
    std::string role;
    double traffic = 1;  // from day 0 on
    double born = -HUGE_VAL;
    double gone = HUGE_VAL;
    // This may change the system time and the user time further.
    std::function<void(double days, double load, double& system, double& user)> alter;
    bool has_user_time = true;
    std::optional<model::gate::HostCauses> causes;
  };

  std::vector<Member> members;
  double from_day = -8;
  double until_day = 2;
  double swing = 0.6;
  double release = 1;  // it reaches every host
  double release_day = 0.5;
  double cold_cost = 0.2;
  double cold_hours = 1;
  bool has_load = true;
  bool is_grouped = false;
  int seed = 1;
  model::Input input;

  void add(int count, const Member& member) { members.insert(members.end(), static_cast<std::size_t>(count), member); }
  static Member patched(double cost = 1, std::string role = "") { return {{{0, "2"}}, cost, std::move(role)}; }

  [[nodiscard]] model::History epochs_of(const Member& member) const {
    model::History epochs{{on(std::max(from_day, member.born) * day), {{{model::fact::kernel, "1"}}}}};
    for (const auto& [since, kernel] : member.kernels) {
      if (since <= member.born) epochs.clear();
      if (since < until_day)
        epochs.push_back({on(std::max(since, member.born) * day), {{{model::fact::kernel, kernel}}}});
    }
    return epochs;
  }

  [[nodiscard]] model::Intervals intervals_of(std::size_t index) const {
    const auto& member = members.at(index);
    Random shared{seed};
    Random own{1000 * seed + static_cast<int>(index) + 1};
    const double size = own.between(0.96, 1.04);
    double drift = 0;
    double wander = 0;
    model::Intervals intervals;
    for (auto step = std::lround(48 * from_day); step < std::lround(48 * until_day); ++step) {
      const double days = static_cast<double>(step) / 48;
      drift = 0.8 * drift + shared.between(-0.05, 0.05);
      wander = 0.8 * wander + own.between(-0.03, 0.03);
      const double load = (1 + swing * std::sin(2 * std::numbers::pi * days)) * own.between(0.97, 1.03) *
                          (days >= 0 ? member.traffic : 1);
      if (days < member.born || days >= member.gone) continue;
      double system = (0.5 + 4 * std::pow(load, 0.8)) * size * std::exp(drift + wander) * boot_factor(member, days) *
                      (days >= release_day ? release : 1);
      double user = 2 * system;
      if (member.alter) member.alter(days, load, system, user);
      auto& interval = intervals.emplace_back(on(static_cast<double>(step) * 1800), base::Seconds{1800});
      interval.set(model::Series::system, system);
      if (member.has_user_time) interval.set(model::Series::cpu, std::min(system + user, 100.0));
      if (has_load) interval.set(model::Series::tps, 1000 * load);
    }
    return intervals;
  }

  [[nodiscard]] double boot_factor(const Member& member, double days) const {
    double factor = 1;
    for (const auto& [since, kernel] : member.kernels) {
      if (days >= since)
        factor = (kernel == "1" ? 1 : member.cost) * (1 + cold_cost * std::exp((since - days) * 24 / cold_hours));
    }
    return factor;
  }

  [[nodiscard]] model::gate::Rollout judge(const model::gate::RolloutChoice& choice = {}) const {
    model::gate::Fleet fleet{.input = input};
    for (const auto& member : members) {
      auto& host = fleet.hosts.emplace_back();
      host = {"db" + std::to_string(99 + fleet.hosts.size()), is_grouped ? member.role : "", epochs_of(member)};
      host.causes = member.causes;
      if (!member.role.empty()) host.labels["role"] = member.role;
    }
    model::gate::find_rollout(fleet, choice, on(until_day * day), usual_windows);
    for (std::size_t index = 0; fleet.candidate.patches && index < members.size(); ++index)
      fleet.hosts[index].usage = {intervals_of(index), fleet.grid};
    return {fleet, usual_windows};
  }

  // Returns the decision and its reasons, as in "wait too_soon".
  [[nodiscard]] std::string answer(const model::gate::RolloutChoice& choice = {}) const {
    const auto outcome = judge(choice).outcome;
    std::string text{base::name_of(outcome.decision())};
    for (const auto& [reason, hosts] : outcome.reasons) text.append(" ").append(base::name_of(reason));
    return text;
  }
};
