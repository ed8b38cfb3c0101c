#include "model/rollout/rollout.hpp"

#include <algorithm>

namespace model::gate {
namespace {

HostOutcome unread(const FleetHost& host, bool has_rollout) {
  HostOutcome outcome{host.name, host.group, host.patched_at()};
  if (!host.problem && !has_rollout) return outcome;
  outcome.omission = Omission::bad_data;
  outcome.problem = host.problem.value_or("it has no CPU time around the rollout");
  return outcome;
}

HostLabels labels_of_all(const std::vector<FleetHost>& hosts) {
  std::optional<HostLabels> common;
  for (const auto& host : hosts) {
    if (host.problem) continue;
    if (!common) common = host.labels;
    std::erase_if(*common, [&](const auto& label) {
      return !host.labels.contains(label.first) || host.labels.at(label.first) != label.second;
    });
  }
  return common.value_or(HostLabels{});
}

// What harms one group, or is not known of it, is not made up for by the rest.
void take_reasons(Outcome& whole, const Outcome& group) {
  whole.doubts.insert(group.doubts.begin(), group.doubts.end());
  if (group.hurt && (!whole.hurt || (group.has(Reason::some_hosts_hurt) && !whole.has(Reason::some_hosts_hurt))))
    whole.hurt = group.hurt;
  for (const auto& [reason, names] : group.reasons) std::ranges::copy(names, std::back_inserter(whole.reasons[reason]));
}

// A hold needs no reason to wait beside it, except for hosts that suffered in another way and for missing data.
// While it is too soon, cold caches make every figure doubtful, which is no reason of its own.
void conclude(Outcome& outcome, const Rollout& rollout) {
  for (auto& [reason, names] : outcome.reasons) {
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
  }
  if (rollout.input.is_partial()) outcome.reasons[Reason::partial_data];
  if (!rollout.candidate.rivals.empty()) outcome.reasons[Reason::several_kernels];
  const bool is_held = outcome.decision() == Decision::hold;
  const bool is_too_soon = outcome.has(Reason::too_soon);
  std::erase_if(outcome.reasons, [&](const auto& one) {
    const auto reason = one.first;
    if (is_held) return !holds(reason) && !is_about_lost_hosts(reason) && reason != Reason::partial_data;
    return is_too_soon && is_about_a_figure(reason);
  });
  if (!outcome.has(Reason::some_hosts_hurt) && !outcome.has(Reason::some_hosts_suspect)) outcome.hurt.reset();
  if (outcome.decision() == Decision::go) return;
  for (auto& [series, signal] : outcome.signals) signal.verdict = unless_reassuring(signal.verdict);
}

void count_hosts(Rollout& rollout) {
  for (const auto& host : rollout.hosts) {
    if (host.is_left_out()) continue;
    ++(host.patched_at ? rollout.outcome.patched : rollout.outcome.controls);
    if (const auto group = rollout.groups.find(host.group); group != rollout.groups.end())
      ++(host.patched_at ? group->second.patched : group->second.controls);
  }
}

void note_unpatched_hosts(Rollout& rollout, const Hosts& hosts, const Pace& pace, int now) {
  std::set<HostLabels> tried;
  std::set<HostLabels> untried;
  for (const auto* host : hosts) {
    const bool is_there = host->usage.widest().extent().to >= now - pace.day;
    if (host->patch) tried.insert(host->kind());
    if (!is_there || (host->patch && !host->patch->went_back)) continue;
    ++rollout.unpatched;
    untried.insert(host->kind());
  }
  std::ranges::set_difference(untried, tried, std::back_inserter(rollout.untried_kinds));
}

void set_dates(Rollout& rollout, const Pace& pace, int now) {
  const auto& settings = rollout.settings;
  const auto last_patch = rollout.candidate.patches.value().to;
  const auto end = *(rollout.data_end = pace.grid.start_of(now));
  if (const auto full = last_patch + settings.settle + settings.after; end + pace.grid.bin < full)
    rollout.fills_at = full;
  const auto& outcome = rollout.outcome;
  if (outcome.has(Reason::too_soon)) rollout.go_from = std::max(last_patch + pace.until_go, end + pace.grid.bin);

  const auto needs_action = [](const auto& one) { return !time_may_settle(one.first); };
  if (outcome.decision() != Decision::wait || !rollout.fills_at || std::ranges::any_of(outcome.reasons, needs_action))
    return;
  // A new answer tells little until the data have grown by half.
  const auto pause =
      std::clamp((end - last_patch) / 2, 2 * settings.bin(), std::max(settings.block(), 2 * settings.bin()));
  rollout.ask_again_at = std::min({end + pause, rollout.go_from.value_or(Date::max()), *rollout.fills_at});
}

void add_trends(Rollout& rollout, const StrataBySignal& strata, const Pace& pace) {
  const auto leading = rollout.outcome.leading_change();
  if (!leading) return;
  std::set<std::string> hurt;
  if (const auto& found = rollout.outcome.hurt; rollout.outcome.has(Reason::some_hosts_hurt))
    hurt = {found->names.begin(), found->names.end()};
  const auto& of_signal = strata.at(leading->first);
  rollout.trend = trend_of(
      of_signal, [&](const FleetHost& host) { return !hurt.contains(host.name); }, pace);
  rollout.trend_of_hurt = trend_of(
      of_signal, [&](const FleetHost& host) { return hurt.contains(host.name); }, pace);
}

void judge(Rollout& rollout, const Hosts& usable, const Pace& pace) {
  int now = 0;
  std::map<std::string, Hosts> members;
  for (const auto* host : usable) {
    now = std::max(now, host->usage.widest().extent().to);
    members[host->group].push_back(host);
  }
  // A group whose hosts were all gone before the rollout has nothing to be judged.
  const int begun = pace.grid.inside({Date::min(), rollout.candidate.patches.value().from}).to;
  const Limits limits{rollout.settings.min_change};
  auto all = looks_at({}, rollout.candidate, pace, now);
  for (const auto& [name, hosts] : members) {
    const auto is_current = [&](auto* host) { return host->patch || host->usage.widest().extent().to >= begun; };
    if (std::ranges::none_of(hosts, is_current)) {
      for (const auto* host : hosts) rollout.hosts.push_back({.name = host->name, .omission = Omission::silent});
      continue;
    }
    auto looks = looks_at(hosts, rollout.candidate, pace, now);
    auto& group = rollout.groups[name] =
        judge_costs(looks, {limits.ruled_out, static_cast<double>(members.size())}, pace);
    std::ranges::move(account_for(hosts, looks, group, pace, now), std::back_inserter(rollout.hosts));
    for (auto& [hours, look] : looks) {
      for (auto& [series, strata] : look) std::ranges::move(strata, std::back_inserter(all[hours][series]));
    }
  }
  if (rollout.groups.size() == 1) {
    rollout.outcome = rollout.groups.begin()->second;
  } else {
    rollout.outcome = judge_costs(all, limits, pace);
    for (const auto& [name, group] : rollout.groups) take_reasons(rollout.outcome, group);
  }
  if (rollout.groups.empty()) rollout.outcome.reasons[Reason::partial_data];
  conclude(rollout.outcome, rollout);
  for (auto& [name, group] : rollout.groups) conclude(group, rollout);
  note_unpatched_hosts(rollout, usable, pace, now);
  set_dates(rollout, pace, now);
  add_trends(rollout, all.at(Hours::usual), pace);
}

}  // namespace

Rollout::Rollout(const Fleet& fleet, CompareSettings chosen)
    : settings{std::move(chosen)},
      input{fleet.input},
      candidate{fleet.candidate},
      in_common{labels_of_all(fleet.hosts)} {
  Hosts usable;
  for (const auto& host : fleet.hosts) {
    if (host.patch) {
      for (const auto& change : changes_at(host.epochs, host.patch->epoch)) ++changes[change];
    }
    if (host.problem || host.usage.widest().size() == 0) {
      hosts.push_back(unread(host, candidate.patches.has_value()));
    } else {
      usable.push_back(&host);
    }
  }
  if (candidate.patches) {
    judge(*this, usable, {fleet.grid, settings});
  } else {
    outcome.reasons[Reason::kernel_not_seen];
    conclude(outcome, *this);
  }
  std::ranges::sort(hosts, {}, &HostOutcome::name);
  count_hosts(*this);
  recurrence = recurrence_in(fleet, outcome);
}

}  // namespace model::gate
