#include "model/rollout/rollout.hpp"

#include <algorithm>
#include <cmath>

#include "model/rollout/step.hpp"

namespace model {
namespace {

constexpr std::array rollout_signals{Series::system, Series::cpu};
constexpr double scales_of_an_outlier = 3;
constexpr double most_share_rolled_back = 0.2;

using Hosts = std::vector<const FleetHost*>;
using GroupMatches = std::map<Series, Matches>;

Verdict verdict_on_wave(const std::optional<Change>& change, double min_change) {
  const auto verdict = verdict_on(change, Better::less, min_change / 2);
  const bool is_too_wide = change && std::max(-change->low, change->high) >= min_change;
  return verdict == Verdict::unchanged && is_too_wide ? Verdict::inconclusive : verdict;
}

std::string kernel_reached(const FleetHost& host) { return host.epochs[*host.patch].level[fact::kernel].value_or(""); }

// Pools the patched hosts that reached `kernel`, or all of them. Returns nothing if none has the signal.
std::optional<RolloutSignal> signal_of(const std::vector<const GroupMatches*>& groups, Series series, double min_change,
                                       const std::optional<std::string>& kernel) {
  std::vector<Stratum> strata;
  std::vector<HostStep> all;
  std::vector<HostStep> shared;
  for (const auto* group : groups) {
    Stratum stratum{.controls = group->at(series).usual_controls};
    for (const auto& [host, match] : group->at(series).by_host) {
      if (!host->patch || !match.step || (kernel && kernel_reached(*host) != kernel)) continue;
      all.push_back(*match.step);
      if (!match.shared) continue;
      shared.push_back({*match.shared, match.step->scale});
      stratum.patched.push_back(*match.difference_in_differences());
    }
    if (!stratum.patched.empty()) strata.push_back(std::move(stratum));
  }
  if (all.empty()) return std::nullopt;
  RolloutSignal signal{.own = std::expm1(huber_mean(all)), .compared = shared.size()};
  if (!shared.empty()) signal.shared = std::expm1(huber_mean(shared));
  if (shared.size() >= Fleet::fewest_hosts) signal.change = if_finite(pooled_change(std::move(strata)));
  signal.verdict = verdict_on_wave(signal.change, min_change);
  return signal;
}

WaveOutcome outcome_of(const std::vector<const GroupMatches*>& groups, double min_change,
                       const std::optional<std::string>& kernel = std::nullopt) {
  WaveOutcome outcome;
  std::vector<Verdict> verdicts;
  bool rules_out_harm = true;
  for (const auto series : rollout_signals) {
    const auto signal = signal_of(groups, series, min_change, kernel);
    if (signal) outcome.signals[series] = *signal;
    if (!signal || !signal->change) continue;
    verdicts.push_back(signal->verdict);
    rules_out_harm = rules_out_harm && signal->change->high < min_change;
  }
  outcome.verdict = overall_verdict(verdicts);
  if (rules_out_harm && !verdicts.empty()) outcome.decision = Decision::go;
  if (outcome.verdict == Verdict::regression) outcome.decision = Decision::hold;
  return outcome;
}

HostOutcome outcome_for(const FleetHost& host, const GroupMatches& matches, const WaveOutcome& group) {
  HostOutcome outcome{host.name, host.group, host.patched_at(), host.costs.load};
  for (const auto& [series, of_signal] : matches) {
    const auto found = of_signal.by_host.find(&host);
    if (found == of_signal.by_host.end()) continue;
    const auto& match = found->second;
    outcome.omission = match.omission;
    if (!match.step) continue;
    outcome.own[series] = std::expm1(match.step->value);
    outcome.usual[series] = std::expm1(match.step->scale);
    const auto net = match.difference_in_differences();
    if (!net) continue;
    outcome.changes[series] = std::expm1(net->value);
    const auto& usual = group.signals.at(series).change;
    const double expected = host.patch && usual ? std::log1p(usual->value) : 0;
    const bool is_far = std::abs(net->value - expected) > scales_of_an_outlier * net->scale;
    outcome.is_outlier = outcome.is_outlier || (is_far && (usual || !host.patch));
  }
  if (!outcome.changes.empty()) outcome.omission.reset();
  return outcome;
}

int last_day_of(const Fleet& fleet) {
  int last = 0;
  for (const auto& host : fleet.hosts) {
    for (const auto& [series, signal] : host.costs.signals) last = std::max(last, signal.by_day.rbegin()->first);
  }
  return last;
}

void add_patch(Rollout& rollout, const FleetHost& host) {
  const auto date = *host.patched_at();
  const auto so_far = rollout.patches.value_or(Span{date, date});
  rollout.patches = {std::min(so_far.from, date), std::max(so_far.to, date)};
  for (const auto& change : changes_at(host.epochs, *host.patch)) ++rollout.changes[change];
}

void count_hosts(Rollout& rollout) {
  for (const auto& host : rollout.hosts) {
    if (host.is_left_out()) continue;
    for (auto* outcome : {&rollout.outcome, &rollout.groups.at(host.group)})
      ++(host.patched_at ? outcome->patched : outcome->controls);
  }
}

// Hosts of two distributions get two different patches, and the commoner must not outvote the other.
std::vector<std::string> costly_kernels_among(const Hosts& hosts, const std::vector<const GroupMatches*>& groups,
                                              double min_change) {
  std::set<std::string> kernels;
  for (const auto* host : hosts) {
    if (host->patch) kernels.insert(kernel_reached(*host));
  }
  std::vector<std::string> costly;
  for (const auto& kernel : kernels) {
    if (kernels.size() > 1 && outcome_of(groups, min_change, kernel).decision == Decision::hold)
      costly.push_back(kernel);
  }
  return costly;
}

// What harms one group or one kernel is not made up for by the rest. Hosts are rolled back because they suffer, so
// those that are left prove little.
void settle_decision(Rollout& rollout) {
  auto& outcome = rollout.outcome;
  const auto is_held = [](const auto& group) { return group.second.decision == Decision::hold; };
  if (!rollout.costly_kernels.empty() || std::ranges::any_of(rollout.groups, is_held))
    std::tie(outcome.verdict, outcome.decision) = std::pair{Verdict::regression, Decision::hold};
  const auto undone = std::ranges::count(rollout.hosts, Omission::rolled_back, &HostOutcome::omission);
  rollout.has_many_rollbacks =
      static_cast<double>(undone) > most_share_rolled_back * static_cast<double>(outcome.patched);
  if (rollout.has_many_rollbacks && outcome.decision == Decision::go)
    std::tie(outcome.verdict, outcome.decision) = std::pair{Verdict::inconclusive, Decision::wait};
}

void withhold_clearance(WaveOutcome& outcome) {
  outcome.verdict = unless_reassuring(outcome.verdict);
  for (auto& [series, signal] : outcome.signals) signal.verdict = unless_reassuring(signal.verdict);
  if (outcome.decision == Decision::go) outcome.decision = Decision::wait;
}

}  // namespace

bool WaveOutcome::has_figure() const {
  return std::ranges::any_of(signals, [](const auto& signal) { return signal.second.change.has_value(); });
}

bool HostOutcome::is_left_out() const {
  return omission && omission != Omission::too_soon && omission != Omission::no_controls;
}

std::optional<double> HostOutcome::change() const {
  const auto found = changes.find(changes.contains(Series::cpu) ? Series::cpu : Series::system);
  return found == changes.end() ? std::nullopt : std::optional{found->second};
}

Rollout::Rollout(const Fleet& fleet, CompareSettings chosen) : settings{std::move(chosen)}, input{fleet.input} {
  std::map<std::string, Hosts> members;
  Hosts usable;
  for (const auto& host : fleet.hosts) {
    if (host.patch) add_patch(*this, host);
    if (host.problem) continue;
    members[host.group].push_back(&host);
    usable.push_back(&host);
  }
  const int last_day = last_day_of(fleet);
  std::map<std::string, GroupMatches> matches;
  std::vector<const GroupMatches*> all;
  for (const auto& [name, group] : members) {
    for (const auto series : rollout_signals) {
      const auto& found = matches[name][series] = match_hosts(group, series, last_day, settings);
      has_controls_of_other_waves = has_controls_of_other_waves || found.has_controls_of_other_waves;
    }
    all.push_back(&matches[name]);
    groups[name] = outcome_of({all.back()}, settings.min_change);
  }
  outcome = groups.size() == 1 ? groups.begin()->second : outcome_of(all, settings.min_change);
  costly_kernels = costly_kernels_among(usable, all, settings.min_change);

  for (const auto& host : fleet.hosts) {
    if (host.problem || (patches && host.costs.signals.empty())) {
      hosts.push_back({.name = host.name,
                       .group = host.group,
                       .patched_at = host.patched_at(),
                       .omission = Omission::bad_data,
                       .problem = host.problem.value_or("it has no CPU time around the rollout")});
    } else {
      hosts.push_back(outcome_for(host, matches.at(host.group), groups.at(host.group)));
    }
  }
  count_hosts(*this);
  settle_decision(*this);
  if (input.is_partial()) {
    withhold_clearance(outcome);
    for (auto& [name, group] : groups) withhold_clearance(group);
  }
  if (!patches) return;
  const int end = StepWindow::around(day_of(patches->to, settings), {}, settings).end;
  if (last_day + 1 < end) fills_at = start_of_day(end, settings);
  for (const auto& [series, signal] : outcome.signals)
    trends[series] = trend_of(usable, series, patches->from, settings);
}

}  // namespace model
