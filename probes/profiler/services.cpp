#include "probes/profiler/services.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace probes {
namespace {

// A process ID can pass to another process, and a process to another service.
constexpr base::Seconds remember_for{120};

}  // namespace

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
    if (auto name = processes_.service(static_cast<int>(process)))
      known.service = {std::move(*name), processes_.restrictions(static_cast<int>(process))};
  } catch (const base::ParseError&) {
    // One odd process must not fail the profiler. Its samples still count, among those with no service.
    return std::nullopt;
  }
  return known.service;
}

}  // namespace probes
