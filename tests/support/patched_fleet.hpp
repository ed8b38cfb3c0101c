#pragma once

#include "model/rollout/rollout.hpp"
#include "support/patched_host.hpp"

// Hosts with hourly data.
struct PatchedFleet {
  struct Member {
    std::vector<std::pair<double, std::string>> kernels;  // the day on which it left "1" for each
    double cost = 1;                                      // on any other kernel than "1"
    std::string group;
    double release = 1;  // from its day on
    double release_day = 1;
    double stops_on = HUGE_VAL;
  };

  std::vector<Member> members;
  double until_day = 17;
  int seed = 1;
  model::Input input;

  void add(int count, const Member& member) { members.insert(members.end(), static_cast<std::size_t>(count), member); }

  [[nodiscard]] model::History history_of(std::size_t index) const {
    const auto& member = members.at(index);
    Random random{1000 * seed + static_cast<int>(index)};
    model::History history;
    double wander = 0;
    for (int hours = -14 * 24; hours < until_day * 24; ++hours) {
      const double days = hours / 24.0;
      std::string kernel = "1";
      for (const auto& [since, name] : member.kernels) kernel = days >= since ? name : kernel;
      if (hours % 24 == 0) wander = random.between(-0.02, 0.02);
      const double load = (1 + 0.6 * std::sin(2 * std::numbers::pi * days)) * (days >= member.stops_on ? 0.001 : 1);
      const double work = (0.05 + 9 * std::pow(load, 0.8)) * (kernel == "1" ? 1 : member.cost) *
                          (days >= member.release_day ? member.release : 1) * (1 + wander) * random.between(0.97, 1.03);
      model::Interval interval{on(hours * hour), base::Seconds{hour}};
      interval.set(model::Series::system, work);
      interval.set(model::Series::cpu, 3 * work);
      interval.set(model::Series::tps, 1000 * load);
      interval.sources["app"].set(model::SourceSeries::requests, 1000 * load);
      model::extend(history, {{interval.start, {{{model::fact::kernel, kernel}}}, {}, {interval}}});
    }
    return history;
  }

  [[nodiscard]] model::Rollout judge(std::optional<base::Date> begun = std::nullopt) const {
    model::Fleet fleet;
    fleet.input = input;
    for (std::size_t index = 0; index < members.size(); ++index)
      fleet.hosts.push_back({"db" + std::to_string(100 + index), members[index].group, history_of(index)});
    const auto span = fleet.find_rollout(begun, usual_windows);
    for (auto& host : fleet.hosts) {
      model::Intervals intervals;
      for (const auto& epoch : host.epochs)
        intervals.insert(intervals.end(), epoch.intervals.begin(), epoch.intervals.end());
      if (span) host.costs = {intervals, *span, usual_windows};
    }
    return {fleet, usual_windows};
  }
};
