#include "model/kernel_time/suspects.hpp"

#include <algorithm>
#include <cmath>

namespace model {
namespace {

constexpr double least_change_in_searches = 0.003;

// As a share of the busy time. Sleeping and waiting for locks swing further with the load than other work does.
double least_suspect_in(Area area) { return area == Area::scheduler || area == Area::interrupts_off ? 0.05 : 0.02; }

Suspect suspect_of(Area area, const SampleCounts& gains, double busy) {
  Suspect suspect{area, "", sum_of_counts(gains) / busy};
  double most = 0;
  for (const auto& [function, gain] : gains) {
    if (gain > most && !is_rest_of_an_area(function)) std::tie(suspect.function, most) = std::tie(function, gain);
  }
  return suspect;
}

bool is_of_storage(Area area) { return area == Area::files || area == Area::disks; }

}  // namespace

std::vector<Suspect> take_suspects(const Gains& gains, std::vector<Leap>& leaps, double busy, bool is_settling) {
  std::map<Area, SampleCounts> by_area;
  for (const auto& [function, gain] : gains.doubtful) by_area[area_of(function)][function] = gain;
  // A hook that is a cause has its part of the other calls in its size already.
  for (const auto& leap : leaps) {
    if (leap.samples > 0 && role_of(leap.area) != AreaRole::core) by_area.erase(leap.area);
  }
  std::erase_if(by_area,
                [&](const auto& area) { return sum_of_counts(area.second) < least_suspect_in(area.first) * busy; });

  // A cache that fills reads from the disks, and takes memory for what it has read.
  const auto has_storage_grown = [](const Leap& leap) { return leap.samples > 0 && is_of_storage(leap.area); };
  const bool may_be_cold = is_settling && (std::ranges::any_of(leaps, has_storage_grown) ||
                                           by_area.contains(Area::files) || by_area.contains(Area::disks));
  const auto is_of_caches = [&](const Leap& leap) {
    if (may_be_cold && leap.samples > 0 && (is_of_storage(leap.area) || leap.area == Area::memory)) return true;
    // Where finding a socket or a file waits longer for memory, so do the functions that first touch it.
    const auto searches = gains.in_searches.find(leap.area);
    return searches != gains.in_searches.end() && role_of(leap.area) == AreaRole::core &&
           std::copysign(1.0, leap.samples) * searches->second > least_change_in_searches * busy;
  };
  for (const auto& leap : leaps) {
    if (leap.samples < 0 || !is_of_caches(leap)) continue;
    for (const auto& [function, gain] : leap.functions) by_area[leap.area][function] += gain.samples;
  }
  std::erase_if(leaps, is_of_caches);

  std::vector<Suspect> suspects;
  suspects.reserve(by_area.size());
  for (const auto& [area, of_functions] : by_area) suspects.push_back(suspect_of(area, of_functions, busy));
  std::ranges::stable_sort(suspects, std::greater{}, &Suspect::size);
  return suspects;
}

}  // namespace model
