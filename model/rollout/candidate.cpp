#include "model/rollout/candidate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "model/rollout/releases.hpp"

namespace model::gate {
namespace {

// The first counts windows after a patch, and the second windows before it. By default they are six weeks and three.
constexpr double longest_rollout = 3;
constexpr double longest_past = 3;
constexpr double blocks_with_fine_bins = 2;
constexpr double most_grid_bins = 20000;
constexpr Seconds latest_is_within = std::chrono::days{1};
constexpr double least_share_of_controls = 0.2;

using Members = std::vector<FleetHost*>;
using IsOnPatch = std::function<bool(const FleetHost&, std::size_t epoch)>;
using Counts = std::map<std::string, std::size_t>;

std::string commonest_of(const Counts& counts) {
  const auto found = std::ranges::max_element(counts, {}, &Counts::value_type::second);
  return found == counts.end() ? "" : found->first;
}

// A rollback goes to a patch level that the host had first, or to an earlier release. Booting the new kernel again
// after a rollback is therefore not another rollback.
bool is_rollback(const FleetHost& host, std::size_t epoch) {
  const auto first_seen = [&](std::size_t index) {
    return std::ranges::find_if(host.epochs,
                                [&](const Epoch& one) { return !one.level.differs_from(host.epochs[index].level); });
  };
  const auto [from, to] = std::pair{host.kernel_in(epoch - 1), host.kernel_in(epoch)};
  return is_earlier(to, from) || (first_seen(epoch) < first_seen(epoch - 1) && !is_earlier(from, to));
}

// Calls `visit` for each epoch that a patch began, where both kernels are known.
template <typename Visit>
void each_patch(const Members& hosts, const Visit& visit) {
  for (const auto* host : hosts) {
    for (auto epoch = host->unnamed_epochs + 1; epoch < host->epochs.size(); ++epoch) {
      if (!is_rollback(*host, epoch)) visit(*host, epoch);
    }
  }
}

std::map<std::string, Date> first_sightings(const Members& hosts) {
  std::map<std::string, Date> sightings;
  for (const auto* host : hosts) {
    for (auto epoch = host->unnamed_epochs; epoch < host->epochs.size(); ++epoch) {
      auto& first = sightings.try_emplace(host->kernel_in(epoch), Date::max()).first->second;
      first = std::min(first, host->epochs[epoch].start);
    }
  }
  return sightings;
}

// A kernel dates from the first patch to it. One that came only on new hosts dates from the first of those.
std::optional<std::pair<std::string, Date>> newest_kernel(const Members& hosts) {
  std::map<std::string, Date> dates;
  each_patch(hosts, [&](const FleetHost& host, std::size_t epoch) {
    if (host.kernel_in(epoch) == host.kernel_in(epoch - 1)) return;
    auto& first = dates.try_emplace(host.kernel_in(epoch), Date::max()).first->second;
    first = std::min(first, host.epochs[epoch].start);
  });
  const auto sightings = first_sightings(hosts);
  if (sightings.size() < 2) return std::nullopt;
  dates.insert(sightings.begin(), sightings.end());
  std::optional<std::pair<std::string, Date>> newest;
  for (const auto& one : dates) {
    const auto is_later = [&](const auto& other) { return is_earlier_in_line(one.first, other.first); };
    if ((!newest || one.second >= newest->second) && std::ranges::none_of(dates, is_later)) newest = one;
  }
  return newest;
}

// This is a patch that kept the kernel's release, such as new microcode. Each CPU model has a level of its own.
struct PatchWithinKernel {
  std::set<decltype(PatchLevel::facts)> levels;
  Date begun;
};

std::optional<PatchWithinKernel> newest_patch_within_kernel(const Members& hosts, const CompareSettings& settings) {
  std::map<decltype(PatchLevel::facts), Date> dates;
  std::set<decltype(PatchLevel::facts)> left;
  each_patch(hosts, [&](const FleetHost& host, std::size_t epoch) {
    left.insert(host.epochs[epoch - 1].level.facts);
    if (host.kernel_in(epoch) != host.kernel_in(epoch - 1)) return;
    auto& first = dates.try_emplace(host.epochs[epoch].level.facts, Date::max()).first->second;
    first = std::min(first, host.epochs[epoch].start);
  });
  if (dates.empty()) return std::nullopt;
  const auto newest = std::ranges::max_element(dates, {}, &decltype(dates)::value_type::second)->second;
  PatchWithinKernel patch{.begun = newest};
  for (const auto& [facts, date] : dates) {
    if (date < newest && (left.contains(facts) || newest - date > settings.after)) continue;
    patch.levels.insert(facts);
    patch.begun = std::min(patch.begun, date);
  }
  return patch;
}

IsOnPatch runs(const std::string& kernel) {
  return [kernel](const FleetHost& host, std::size_t epoch) { return host.kernel_in(epoch) == kernel; };
}

IsOnPatch newest_patch(const Members& hosts, const CompareSettings& settings) {
  const auto kernel = newest_kernel(hosts);
  auto within = newest_patch_within_kernel(hosts, settings);
  // Microcode that comes with a kernel's rollout, in a reboot of its own, is a part of that rollout.
  if (within && (!kernel || within->begun > kernel->second + settings.before)) {
    return [levels = std::move(within->levels)](const FleetHost& host, std::size_t epoch) {
      return levels.contains(host.epochs[epoch].level.facts);
    };
  }
  return kernel ? runs(kernel->first) : IsOnPatch{};
}

// On the user's word, a reboot whose kernels are no longer known counts as the patch too.
IsOnPatch patch_begun_at(Date begun, const Members& hosts, const CompareSettings& settings) {
  const Span span{begun - settings.block(), begun + longest_rollout * settings.after};
  std::map<const FleetHost*, std::size_t> firsts;
  std::optional<std::pair<Date, std::string>> first_new_kernel;
  auto first_of_all = Date::max();
  for (const auto* host : hosts) {
    std::size_t epoch = 1;
    const auto count = host->epochs.size();
    while (epoch < count && (!span.contains(host->epochs[epoch].start) || is_rollback(*host, epoch))) ++epoch;
    if (epoch >= count) continue;
    // Two reboots on one night are one patch.
    while (epoch + 1 < count && host->span_of(epoch).length() < settings.block() && !is_rollback(*host, epoch + 1))
      ++epoch;
    firsts[host] = epoch;
    const std::pair reached{host->epochs[epoch].start, host->kernel_in(epoch)};
    first_of_all = std::min(first_of_all, reached.first);
    if (epoch > host->unnamed_epochs && reached.second != host->kernel_in(epoch - 1))
      first_new_kernel = std::min(first_new_kernel.value_or(reached), reached);
  }
  if (first_new_kernel && first_new_kernel->first - first_of_all > settings.before) first_new_kernel.reset();
  return [=](const FleetHost& host, std::size_t epoch) {
    if (first_new_kernel && host.kernel_in(epoch) == first_new_kernel->second) return true;
    const auto first = firsts.find(&host);
    return first != firsts.end() && first->second == epoch && (!first_new_kernel || epoch < host.unnamed_epochs);
  };
}

std::optional<HostPatch> patch_of(const FleetHost& host, const IsOnPatch& is_on_patch) {
  std::optional<HostPatch> patch;
  for (std::size_t epoch = 0; epoch < host.epochs.size(); ++epoch) {
    if (!is_on_patch(host, epoch)) continue;
    const auto span = host.span_of(epoch);
    if (!patch) patch = {.first_at = span.from, .is_replacement = epoch == 0};
    if (epoch == 0 || !is_on_patch(host, epoch - 1)) std::tie(patch->epoch, patch->span) = std::pair{epoch, span};
    patch->span.to = span.to;
    patch->went_back = epoch + 1 < host.epochs.size() && is_rollback(host, epoch + 1);
  }
  return patch;
}

// This is usually the epoch before the patch. But a respin must not pass for harmless because the kernel that it
// replaces was as costly, so an earlier epoch is taken while many of the controls still run its kernel.
std::optional<std::size_t> baseline_of(const FleetHost& host, const IsOnPatch& is_on_patch, const Counts& running,
                                       const CompareSettings& settings) {
  double controls = 0;
  for (const auto& [kernel, count] : running) controls += static_cast<double>(count);
  const auto is_run = [&](std::size_t epoch) {
    const auto found = running.find(host.kernel_in(epoch));
    return found != running.end() && static_cast<double>(found->second) >= least_share_of_controls * controls;
  };
  std::optional<std::size_t> best;
  for (auto epoch = host.patch->epoch; epoch-- > 0;) {
    const auto span = host.span_of(epoch);
    const auto age = host.patch->span.from - span.to;
    if (age > longest_rollout * settings.after) break;
    if (is_on_patch(host, epoch) || (epoch > 0 && span.length() < 2 * settings.block())) continue;
    const bool is_other = best && host.kernel_in(epoch) != host.kernel_in(*best);
    if (!best || (is_other && is_run(epoch) && (!is_run(*best) || age < settings.after))) best = epoch;
  }
  return best;
}

// Returns the kernel that most of the patched hosts are compared with.
std::string choose_baselines(const Members& hosts, const IsOnPatch& is_on_patch, const CompareSettings& settings) {
  Counts running;
  for (const auto* host : hosts) {
    if (!host->patch) ++running[host->kernel_in(host->epochs.size() - 1)];
  }
  Counts chosen;
  for (auto* host : hosts) {
    const auto epoch = host->patch ? baseline_of(*host, is_on_patch, running, settings) : std::nullopt;
    if (!epoch) continue;
    host->patch->baseline = host->span_of(*epoch);
    ++chosen[host->kernel_in(*epoch)];
  }
  return commonest_of(chosen.empty() ? running : chosen);
}

// Hosts of two distributions get two different patches, and the answer for one must not pass for the other's.
std::vector<std::string> rivals_of(const Candidate& candidate, const Members& hosts, const CompareSettings& settings) {
  std::set<std::string> rivals;
  each_patch(hosts, [&](const FleetHost& host, std::size_t epoch) {
    const auto kernel = host.kernel_in(epoch);
    const bool is_recent = host.epochs[epoch].start > candidate.patches->from - settings.before;
    if (!host.patch && is_recent && kernel != host.kernel_in(epoch - 1) &&
        !is_earlier_in_line(kernel, candidate.kernel))
      rivals.insert(kernel);
  });
  // A kernel may also come only on new hosts.
  const auto sightings = first_sightings(hosts);
  auto first = Date::max();
  for (const auto& [kernel, date] : sightings) first = std::min(first, date);
  for (const auto& [kernel, date] : sightings) {
    const bool is_new = date > std::max(first + settings.block(), candidate.patches.value().from - settings.before);
    if (is_new && !is_earlier_in_line(kernel, candidate.kernel)) rivals.insert(kernel);
  }
  for (const auto* host : hosts) {
    for (std::size_t epoch = 0; host->patch && epoch <= host->patch->epoch; ++epoch)
      rivals.erase(host->kernel_in(epoch));
  }
  return {rivals.begin(), rivals.end()};
}

Grid grid_for(const Members& hosts, const Span& patches, std::optional<Date> latest, const RolloutChoice& choice,
              const CompareSettings& settings) {
  auto begun = patches.from;
  for (const auto* host : hosts) {
    if (host->patch && host->patch->baseline) begun = std::min(begun, host->patch->baseline->to);
  }
  Span span{std::max(begun, patches.to - 2 * longest_rollout * settings.after) - longest_past * settings.before,
            patches.to + settings.settle + settings.after};
  // Hosts may be lost after their windows have filled, which matters unless the question is about the past.
  if (!choice.begun) span.to = std::max(span.to, patches.to + longest_rollout * settings.after);
  if (latest) span.to = std::min(span.to, std::max(*latest, patches.to) + latest_is_within);
  // Only the first days need the finest bins, and coarser ones halve what must be read.
  const bool is_young = !latest || *latest - patches.from < blocks_with_fine_bins * settings.block();
  const auto bin = std::max((is_young ? 1 : 2) * settings.bin(), span.length() / most_grid_bins);
  const auto edge = [&](Date date) { return Date{std::floor(date.time_since_epoch() / bin) * bin}; };
  return {{edge(span.from), edge(span.to) + bin}, bin};
}

}  // namespace

void find_rollout(Fleet& fleet, const RolloutChoice& choice, std::optional<Date> latest,
                  const CompareSettings& settings) {
  Members hosts;
  for (auto& host : fleet.hosts) {
    if (host.epochs.empty() && !host.problem) host.problem = "its kernel is not known";
    if (!host.epochs.empty()) hosts.push_back(&host);
  }
  auto& candidate = fleet.candidate = {choice.kernel.value_or("")};
  IsOnPatch is_on_patch = choice.kernel ? runs(*choice.kernel) : IsOnPatch{};
  if (!is_on_patch)
    is_on_patch = choice.begun ? patch_begun_at(*choice.begun, hosts, settings) : newest_patch(hosts, settings);
  if (!is_on_patch) return;
  candidate.sought_at = choice.begun;

  Counts reached;
  for (auto* host : hosts) {
    host->patch = patch_of(*host, is_on_patch);
    if (!host->patch) continue;
    ++reached[host->kernel_in(host->patch->epoch)];
    const auto date = host->patch->span.from;
    const auto so_far = candidate.patches.value_or(Span{date, date});
    candidate.patches = {std::min(so_far.from, date), std::max(so_far.to, date)};
  }
  if (!candidate.patches) return;
  candidate.kernel = commonest_of(reached);
  candidate.old_kernel = choose_baselines(hosts, is_on_patch, settings);
  if (!choice.kernel && !choice.begun) candidate.rivals = rivals_of(candidate, hosts, settings);
  fleet.grid = grid_for(hosts, *candidate.patches, latest, choice, settings);
}

}  // namespace model::gate
