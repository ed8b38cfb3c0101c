#include "model/rollout/recurrence.hpp"

#include <algorithm>

#include "base/quantile.hpp"

namespace model::gate {
namespace {

constexpr std::size_t fewest_to_recur = 2;

RecurringCause common_to(const std::vector<HostCause>& causes) {
  RecurringCause common{.hosts = causes.size()};
  std::vector<double> ratios;
  std::map<std::string, std::size_t> functions;
  std::map<bool, std::size_t> answers;
  for (const auto& cause : causes) {
    ratios.push_back(cause.ratio);
    if (!cause.function.empty()) ++functions[cause.function];
    if (cause.is_mitigation) ++answers[*cause.is_mitigation];
  }
  common.ratio = base::middle_of(std::move(ratios));
  const auto commonest = std::ranges::max_element(functions, {}, [](const auto& one) { return one.second; });
  if (commonest != functions.end()) common.function = commonest->first;
  for (const auto& [answer, count] : answers) {
    if (2 * count > causes.size()) common.is_mitigation = answer;
  }
  return common;
}

// An area that has been found already is passed over.
void add_recurring(std::vector<RecurringCause>& found, const Hosts& hosts, bool are_hurt) {
  std::map<std::string, std::vector<HostCause>> by_area;
  for (const auto* host : hosts) {
    for (const auto& [area, cause] : host->causes.value()) by_area[area].push_back(cause);
  }
  for (const auto& known : found) by_area.erase(known.area);
  for (const auto& [area, causes] : by_area) {
    if (causes.size() < fewest_to_recur || 2 * causes.size() < hosts.size()) continue;
    auto& cause = found.emplace_back(common_to(causes));
    cause.area = area;
    cause.of_hosts = hosts.size();
    cause.is_among_hurt = are_hurt;
  }
}

}  // namespace

std::optional<Recurrence> recurrence_in(const Fleet& fleet, const Outcome& outcome) {
  std::set<std::string> hurt_names;
  if (outcome.has(Reason::some_hosts_hurt)) {
    const auto& names = outcome.reasons.at(Reason::some_hosts_hurt);
    hurt_names = {names.begin(), names.end()};
  }
  Hosts patched;
  Hosts hurt;
  for (const auto& host : fleet.hosts) {
    if (!host.patch || host.problem || !host.causes) continue;
    patched.push_back(&host);
    if (hurt_names.contains(host.name)) hurt.push_back(&host);
  }
  if (patched.empty()) return std::nullopt;

  Recurrence found{patched.size()};
  add_recurring(found.causes, patched, false);
  add_recurring(found.causes, hurt, true);
  std::ranges::stable_sort(found.causes, std::greater{},
                           [](const RecurringCause& one) { return one.ratio * static_cast<double>(one.hosts); });
  return found;
}

}  // namespace model::gate
