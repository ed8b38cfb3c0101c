#include "model/rollout/fleet.hpp"

#include <algorithm>

#include "model/rollout/step.hpp"

namespace model {
namespace {

// The first counts windows after a patch, and the second windows before it. By default they are six weeks and four.
constexpr double longest_rollout = 3;
constexpr double lead_for_scales = 4;

// A rollback goes to a patch level that the host had first. Booting the new kernel again after a rollback is
// therefore not another rollback.
bool is_rollback(const History& epochs, std::size_t index) {
  const auto first_seen = [&](const Epoch& epoch) {
    return std::ranges::find_if(epochs, [&](const Epoch& one) { return !one.level.differs_from(epoch.level); });
  };
  return first_seen(epochs[index]) < first_seen(epochs[index - 1]);
}

std::optional<std::size_t> first_patch_in(const Span& span, const History& epochs, const CompareSettings& settings) {
  std::size_t index = 1;
  while (index < epochs.size() && (!span.contains(epochs[index].start) || is_rollback(epochs, index))) ++index;
  if (index >= epochs.size()) return std::nullopt;
  while (index + 1 < epochs.size() && epochs[index + 1].start - epochs[index].start < settings.block() &&
         !is_rollback(epochs, index + 1)) {
    ++index;
  }
  return index;
}

// A host that reached a patch level which others have left since was patched by the rollout before this one.
void drop_earlier_rollouts(std::vector<FleetHost>& hosts, const CompareSettings& settings) {
  std::map<decltype(PatchLevel::facts), std::vector<Date>> departures;
  auto newest = Date::min();
  for (const auto& host : hosts) {
    if (!host.patch) continue;
    departures[host.epochs[*host.patch - 1].level.facts].push_back(*host.patched_at());
    newest = std::max(newest, *host.patched_at());
  }
  for (auto& [level, dates] : departures) std::ranges::sort(dates, std::greater{});
  for (auto& host : hosts) {
    if (!host.patch) continue;
    const auto& left_at = departures[host.epochs[*host.patch].level.facts];
    const bool is_superseded =
        left_at.size() >= Fleet::fewest_hosts && left_at[Fleet::fewest_hosts - 1] > host.patched_at();
    if (is_superseded || newest - *host.patched_at() > longest_rollout * settings.after) host.patch.reset();
  }
}

}  // namespace

std::optional<std::size_t> last_patch(const History& epochs) {
  for (auto index = epochs.size(); index > 1; --index) {
    if (!is_rollback(epochs, index - 1)) return index - 1;
  }
  return std::nullopt;
}

bool FleetHost::was_rolled_back() const {
  return patch && *patch + 1 < epochs.size() && is_rollback(epochs, *patch + 1);
}

std::optional<Date> FleetHost::patched_at() const { return patch ? std::optional{epochs[*patch].start} : std::nullopt; }

std::set<int> FleetHost::patch_days(const CompareSettings& settings) const {
  std::set<int> days;
  for (std::size_t index = 1; index < epochs.size(); ++index) days.insert(day_of(epochs[index].start, settings));
  return days;
}

std::set<int> FleetHost::other_patch_days(const CompareSettings& settings) const {
  std::set<int> days;
  for (std::size_t index = 1; index < epochs.size(); ++index) {
    const auto start = epochs[index].start;
    if (!patch || index > *patch || *patched_at() - start >= settings.block()) days.insert(day_of(start, settings));
  }
  return days;
}

std::optional<Span> Fleet::find_rollout(std::optional<Date> begun, const CompareSettings& settings) {
  for (auto& host : hosts) {
    if (host.epochs.empty() && !host.problem) host.problem = "its kernel is not known";
    if (host.problem) continue;
    host.patch = begun ? first_patch_in({*begun - settings.block(), *begun + longest_rollout * settings.after},
                                        host.epochs, settings)
                       : last_patch(host.epochs);
  }
  if (!begun) drop_earlier_rollouts(hosts, settings);

  std::set<int> days;
  for (const auto& host : hosts) {
    if (host.patch) days.insert(day_of(*host.patched_at(), settings));
  }
  if (days.empty()) return std::nullopt;
  const auto first = day_of(start_of_day(*days.begin(), settings) - lead_for_scales * settings.before, settings);
  return Span{start_of_day(first, settings),
              start_of_day(StepWindow::around(*days.rbegin(), {}, settings).end, settings)};
}

}  // namespace model
