#include "probes/profiler/services.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace probes {
namespace {

// A process ID can pass to another process, and a process to another service.
constexpr base::Seconds remember_for{120};

}  // namespace

void Services::watch(const std::set<int>& roots, base::Instant now) {
  // A server that misses a few readings is still watched, since looking up all processes again takes many reads.
  bool has_changed = std::erase_if(roots_, [&](const auto& root) { return root.second < now; }) > 0;
  for (const int root : roots) has_changed |= roots_.insert_or_assign(root, now + remember_for).second;
  if (has_changed) known_.clear();
}

int Services::root_above(int process) const {
  for (int generation = 0; generation < os::deepest_process_tree && process > 1 && !roots_.empty(); ++generation) {
    if (roots_.contains(process)) return process;
    const auto stat = processes_.stat(process);
    process = stat ? stat->parent : 0;
  }
  return roots_.contains(process) ? process : 0;
}

void Services::start_batch(base::Instant now, std::size_t lookups) {
  now_ = now;
  lookups_left_ = lookups;
  std::erase_if(known_, [&](const auto& known) { return known.second.until < now; });
}

std::optional<Service> Services::of(std::uint32_t process) {
  if (const auto known = known_.find(process); known != known_.end()) return known->second.service;
  if (process == 0 || lookups_left_ == 0) return std::nullopt;
  --lookups_left_;
  auto& known = known_[process] = {std::nullopt, now_ + remember_for};
  try {
    const auto id = static_cast<int>(process);
    if (auto name = processes_.service(id))
      known.service = {std::move(*name), processes_.restrictions(id), root_above(id)};
  } catch (const base::ParseError&) {
    // One odd process must not fail the profiler. Its samples still count, among those with no service.
    return std::nullopt;
  }
  return known.service;
}

}  // namespace probes
