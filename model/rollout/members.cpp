#include "model/rollout/members.hpp"

#include "base/quantile.hpp"
#include "model/rollout/attendance.hpp"

namespace model::gate {
namespace {

constexpr double scales_of_an_outlier = 3;
// An autoscaled pool always has a few hosts that have only just begun.
constexpr double most_share_of_newcomers = 0.2;
constexpr double least_share_of_traffic = 0.65;
constexpr double tests_of_latest_hours = 3;

std::optional<double> usual_load_step(const std::vector<Measurement>& side) {
  std::vector<double> steps;
  for (const auto& one : side) {
    if (one.load_step && !one.omission) steps.push_back(*one.load_step);
  }
  return steps.size() < Fleet::fewest_hosts ? std::nullopt : std::optional{base::middle_of(std::move(steps))};
}

class Accounts {
 public:
  Accounts(const Hosts& hosts, Outcome& outcome, const Pace& pace, int now)
      : hosts_{hosts}, outcome_{outcome}, pace_{pace}, now_{now} {
    for (const auto* host : hosts) {
      members_[host] = {host->name, host->group, host->patched_at(), host->patch && host->patch->is_replacement};
      if (host->patch) patched_.push_back(host);
    }
  }

  void add_omissions(const Strata& strata) {
    for (const auto& stratum : strata) {
      for (const auto& one : stratum.patched) members_.at(one.host).omission = one.omission;
      for (const auto& one : stratum.controls) {
        if (!one.host->patch) members_.at(one.host).omission = one.omission;
      }
    }
  }

  void add_figures(Series series, const Strata& strata) {
    for (const auto& stratum : strata) {
      for (const auto& one : stratum.patched) add_figure(series, stratum, one);
      for (const auto& one : stratum.controls) {
        if (!one.host->patch && !members_.at(one.host).changes.contains(series)) add_figure(series, stratum, one);
      }
    }
  }

  // With no count of work, a host whose CPU time fell away may have lost its traffic. An idle new host never got any.
  void check_drains(const Strata& strata, double tests) {
    Excess drained;
    for (const auto& stratum : strata) {
      const auto is_drained = [&](const Measurement& one) {
        const auto net = stratum.net_of(one);
        return one.omission == Omission::drained ||
               (stratum.recipe.basis == Basis::peers && one.omission == Omission::nearly_idle) ||
               (!stratum.recipe.has_load && net && is_leap({-net->value, net->scale}));
      };
      for (const auto& one : stratum.patched)
        drained.add_patched(*one.host, is_drained(one), stratum.recipe.has_load ? one.past.drained : one.past.fell);
      for (const auto& one : stratum.controls) drained.add_control(is_drained(one));
    }
    if (drained.chance() * tests < Excess::unlikely) add_reason(Reason::hosts_drained, drained.hosts());
  }

  // A balancer may also turn a part of the traffic away from hosts that answer slowly, at no more CPU time.
  void check_loads(const Strata& strata) {
    const auto is_unlike = [](const Measurement& one) {
      return one.omission == Omission::other_load || one.omission == Omission::flat_out;
    };
    Excess other_load;
    for (const auto& stratum : strata) {
      for (const auto& one : stratum.patched) other_load.add_patched(*one.host, is_unlike(one), one.past.other_load);
      for (const auto& one : stratum.controls) other_load.add_control(is_unlike(one));
      const auto [patched, controls] = std::pair{usual_load_step(stratum.patched), usual_load_step(stratum.controls)};
      if (patched && controls && *patched - *controls < std::log(least_share_of_traffic))
        outcome_.reasons[Reason::loads_differ];
    }
    if (other_load.is_unexplained()) add_reason(Reason::loads_differ, other_load.hosts());
  }

  void check_attendance() {
    if (patched_.empty()) return;
    const auto first = std::ranges::min(patched_, {}, &FleetHost::patched_at)->patched_at();
    const Attendance attendance{hosts_, *first, pace_, now_};
    for (const auto* host : attendance.silent.hosts()) members_.at(host).omission = Omission::silent;
    if (attendance.silent.is_unexplained()) add_reason(Reason::hosts_lost, attendance.silent.hosts());
    if (attendance.vanished.is_unexplained()) add_reason(Reason::hosts_vanished, attendance.vanished.hosts());
  }

  void check_patched_hosts() {
    std::map<HostLabels, std::pair<Hosts, double>> kinds;  // the newcomers, and the number of all
    for (const auto* host : patched_) {
      auto& [newcomers, count] = kinds[host->kind()];
      ++count;
      auto& member = members_.at(host);
      const auto& patch = *host->patch;
      const bool is_young = std::min(pace_.grid.start_of(now_), patch.span.to) - patch.span.from < pace_.until_go;
      if (patch.went_back) {
        member.omission = Omission::rolled_back;
        add_reason(Reason::rolled_back, {host});
      } else if (member.omission == Omission::silent) {
        continue;
      } else if (is_young) {
        if (member.changes.empty()) member.omission = Omission::too_soon;
        patch.is_replacement ? newcomers.push_back(host) : add_reason(Reason::too_soon, {host});
      } else if (member.changes.empty() && !member.omission && outcome_.hours != Hours::usual) {
        member.omission = Omission::no_data;
      } else if (member.changes.empty() && !member.omission) {
        member.omission = Omission::no_controls;
        add_reason(Reason::no_controls, {host});
      } else if (member.omission == Omission::no_data) {
        add_reason(Reason::partial_data, {host});
      } else if (!member.omission && !member.changes.contains(Series::cpu)) {
        add_reason(Reason::only_system_time, {host});
      }
    }
    for (const auto& [kind, of_kind] : kinds) {
      const auto& [newcomers, count] = of_kind;
      if (static_cast<double>(newcomers.size()) > most_share_of_newcomers * count)
        add_reason(Reason::too_soon, newcomers);
    }
  }

  // Whatever befell the others, those that were compared must be enough to speak for them.
  void check_numbers() {
    if (patched_.empty()) outcome_.reasons[Reason::no_canaries];
    const auto count = [&](const auto& fits) {
      return static_cast<std::size_t>(
          std::ranges::count_if(patched_, [&](const FleetHost* host) { return fits(members_.at(host)); }));
    };
    const auto compared = count([](const HostOutcome& member) { return !member.changes.empty(); });
    const auto unlike = count([](const HostOutcome& member) {
      return member.changes.empty() && (member.omission == Omission::other_load ||
                                        member.omission == Omission::drained || member.omission == Omission::flat_out);
    });
    if (unlike > compared && !outcome_.has(Reason::hosts_drained)) outcome_.reasons[Reason::loads_differ];
    const auto awaited = count([](const HostOutcome& member) { return !member.is_left_out(); });
    const bool has_cause = outcome_.reasons.size() > (outcome_.has(Reason::too_soon) ? 1 : 0);
    const bool lacks_figure =
        !outcome_.leading_change() && (awaited < Fleet::fewest_hosts || !outcome_.has(Reason::too_soon));
    if (!patched_.empty() && (patched_.size() < Fleet::fewest_hosts || (lacks_figure && !has_cause)))
      outcome_.reasons[Reason::too_few_hosts];
  }

  std::vector<HostOutcome> result() {
    const bool has_controls =
        std::ranges::any_of(members_, [](const auto& one) { return !one.second.changes.empty(); });
    std::vector<HostOutcome> all;
    for (const auto* host : hosts_) {
      auto& member = members_.at(host);
      if (!host->patch && has_controls && member.changes.empty() && !member.omission) {
        const bool is_gone = host->usage.widest().extent().to < now_ - 1;
        member.omission = is_gone ? Omission::silent : Omission::other_patch;
      }
      member.last_seen = pace_.grid.start_of(host->usage.widest().extent().to);
      all.push_back(std::move(member));
    }
    return all;
  }

 private:
  void add_figure(Series series, const Stratum& stratum, const Measurement& one) {
    auto& member = members_.at(one.host);
    const auto net = stratum.net_of(one);
    if (!net) return;
    member.has_load = stratum.recipe.has_load;
    member.is_against_peers = stratum.recipe.basis == Basis::peers;
    member.changes[series] = std::expm1(net->value);
    member.usual[series] = std::expm1(net->scale);
    if (!member.is_against_peers) member.own[series] = std::expm1(one.step.value().value + one.shared);
    const auto leading = outcome_.leading_change();
    if (!leading || leading->first != series) return;
    const auto& usual = outcome_.has(Reason::some_hosts_hurt) ? outcome_.hurt->of_the_rest : leading->second;
    const double expected = one.host->patch && usual ? std::log1p(usual->value) : 0;
    member.is_outlier = std::abs(net->value - expected) > scales_of_an_outlier * net->scale;
  }

  void add_reason(Reason reason, const Hosts& hosts) {
    for (const auto* host : hosts) outcome_.reasons[reason].push_back(host->name);
  }

  const Hosts& hosts_;
  Hosts patched_;
  Outcome& outcome_;
  const Pace& pace_;
  int now_;
  std::map<const FleetHost*, HostOutcome> members_;
};

}  // namespace

bool HostOutcome::is_left_out() const {
  return changes.empty() && omission && omission != Omission::too_soon && omission != Omission::no_controls;
}

std::optional<double> HostOutcome::change() const {
  const auto found = changes.find(changes.contains(Series::cpu) ? Series::cpu : Series::system);
  return found == changes.end() ? std::nullopt : std::optional{found->second};
}

std::vector<HostOutcome> account_for(const Hosts& hosts, const Looks& looks, Outcome& outcome, const Pace& pace,
                                     int now) {
  Accounts accounts{hosts, outcome, pace, now};
  const auto leading = leading_signal(looks.at(Hours::usual));
  const auto& usual = looks.at(Hours::usual).at(leading);
  accounts.add_omissions(usual);
  for (const auto& [series, strata] : looks.at(outcome.hours)) accounts.add_figures(series, strata);
  accounts.check_drains(usual, 1);
  accounts.check_drains(looks.at(Hours::latest).at(leading), tests_of_latest_hours);
  accounts.check_loads(usual);
  accounts.check_attendance();
  accounts.check_patched_hosts();
  accounts.check_numbers();
  return accounts.result();
}

}  // namespace model::gate
