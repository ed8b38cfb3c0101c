#include "model/rollout/hurt.hpp"

#include <set>

namespace model::gate {
namespace {

// Leaps are likelier to come together than a binomial count allows, and the gate is asked many times.
constexpr double chance_of_certain_leaps = 2e-4;
constexpr double least_rate_of_leaps = 0.002;
constexpr std::size_t most_labels = 200;
constexpr double share_in_common = 0.9;

using Label = std::pair<std::string, std::string>;

bool has_label(const FleetHost& host, const Label& label) {
  const auto found = host.labels.find(label.first);
  return found != host.labels.end() && found->second == label.second;
}

std::map<Label, Hosts> by_label(const Hosts& hosts) {
  std::map<Label, Hosts> having;
  for (const auto* host : hosts) {
    for (const auto& label : host->labels) having[label].push_back(host);
  }
  return having;
}

Hosts measured_in(const Strata& strata) {
  Hosts hosts;
  for (const auto& stratum : strata) {
    for (const auto& one : stratum.patched) {
      if (stratum.net_of(one)) hosts.push_back(one.host);
    }
  }
  return hosts;
}

HostLabels in_common(const Hosts& hurt, const Hosts& all) {
  HostLabels common;
  const auto everyone = by_label(all);
  for (const auto& [label, having] : by_label(hurt)) {
    const auto spared = everyone.at(label).size() - having.size();
    const bool is_shared = static_cast<double>(having.size()) >= share_in_common * static_cast<double>(hurt.size());
    if (having.size() > 1 && is_shared && 2 * spared < all.size() - hurt.size()) common.insert(label);
  }
  return common;
}

std::optional<Hurt> among_leaps(const Strata& strata, const Limits& limits, const Pace& pace) {
  Excess leaps;
  for (const auto& stratum : strata) {
    for (const auto& one : stratum.patched) {
      if (const auto net = stratum.net_of(one))
        leaps.add_patched(*one.host, is_leap({net->value - cold_allowance(one, pace), net->scale}), one.past.leapt);
    }
    for (const auto& one : stratum.controls) {
      if (const auto net = stratum.net_of(one)) leaps.add_control(is_leap(*net));
    }
  }
  if (leaps.chance() * limits.doubting_tests >= Excess::unlikely) return std::nullopt;
  const std::set<const FleetHost*> leapt{leaps.hosts().begin(), leaps.hosts().end()};
  const auto effect =
      effect_in(strata, {.patched = [&](const FleetHost& host) { return leapt.contains(&host); }, .fewest = 1}, pace);
  const bool is_certain =
      leaps.chance(least_rate_of_leaps) * limits.holding_tests < chance_of_certain_leaps && limits.holds(*effect);
  return Hurt{leaps.hosts(), *effect, {}, is_certain};
}

std::optional<Hurt> among_labels(const Strata& strata, const Hosts& all, const Limits& limits, const Pace& pace) {
  auto labels = by_label(all);
  std::erase_if(labels, [&](const auto& one) {
    return one.second.size() < Fleet::fewest_hosts || one.second.size() == all.size();
  });
  std::vector<std::pair<Label, Hosts>> commonest{labels.begin(), labels.end()};
  std::ranges::stable_sort(commonest, std::greater{}, [](const auto& one) { return one.second.size(); });
  commonest.resize(std::min(commonest.size(), most_labels));
  const auto tests = static_cast<double>(commonest.size()) + 1;
  std::optional<Hurt> worst;
  const auto rank = [](const Hurt& hurt) { return std::pair{hurt.is_certain, hurt.effect.value / hurt.effect.error}; };
  for (const auto& one : commonest) {
    const HostFilter has_it = [&](const FleetHost& host) { return has_label(host, one.first); };
    const auto effect = effect_in(strata, {.patched = has_it, .controls = has_it}, pace);
    if (!effect) continue;
    const Hurt hurt{one.second, *effect, {one.first}, limits.holds(*effect, 2 * tests)};
    const bool is_suspect = std::expm1(effect->value) >= limits.ruled_out && limits.is_likely(*effect, tests);
    if ((hurt.is_certain || is_suspect) && (!worst || rank(hurt) > rank(*worst))) worst = hurt;
  }
  return worst;
}

}  // namespace

std::optional<Hurt> find_hurt(const Strata& strata, const Limits& limits, const Pace& pace) {
  const auto all = measured_in(strata);
  auto hurt = among_leaps(strata, limits, pace);
  if (auto labelled = among_labels(strata, all, limits, pace)) {
    // A label names the cause, and takes in the hosts that are too noisy to leap. It must cover those that did.
    const auto is_covered = [&](const FleetHost* host) { return has_label(*host, *labelled->in_common.begin()); };
    const bool covers_leaps = hurt && static_cast<double>(std::ranges::count_if(hurt->hosts, is_covered)) >=
                                          share_in_common * static_cast<double>(hurt->hosts.size());
    if (!hurt || (labelled->is_certain && (covers_leaps || !hurt->is_certain))) hurt = std::move(labelled);
  }
  if (hurt) hurt->in_common.merge(in_common(hurt->hosts, all));
  return hurt;
}

}  // namespace model::gate
