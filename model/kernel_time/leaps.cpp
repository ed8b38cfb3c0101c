#include "model/kernel_time/leaps.hpp"

#include <algorithm>
#include <cmath>

namespace model {
namespace {

constexpr double errors_of_a_leap = 4;
constexpr double errors_of_a_member = 3;
// As shares of the busy time. A change in the workload can move a core function a little, by taking another path.
constexpr double least_leap_of_an_addition = 0.005;
constexpr double least_leap_in_the_core = 0.01;
constexpr double least_gain_of_a_member = 0.003;

void settle(Leap& leap, const Gains& gains, bool is_whole_area) {
  for (const auto& [function, gain] : leap.functions) leap.sum += gain;
  const double sign = leap.sum.samples < 0 ? -1 : 1;
  std::ranges::stable_sort(leap.functions, std::greater{}, [&](const auto& one) { return sign * one.second.samples; });
  // What was added to the calls that can be compared was added to the others too.
  const auto others = gains.not_compared.find(leap.area);
  const bool extends = is_whole_area && sign > 0 && leap.sum.samples > 0 && others != gains.not_compared.end();
  const double factor = extends ? 1 + others->second / (leap.sum.expected + leap.sum.samples) : 1;
  leap.samples = factor * leap.sum.samples;
  leap.error = factor * leap.sum.error();
}

}  // namespace

bool Leap::is_clear() const { return std::abs(samples) > errors_of_a_leap * error; }

std::vector<Leap> leaps_in(const Gains& gains, double busy, bool with_whole_clock) {
  const auto is_whole = [&](Area area) {
    return role_of(area) != AreaRole::core || (area == Area::clock && with_whole_clock);
  };
  std::map<std::pair<Area, bool>, Leap> by_area_and_way;
  for (const auto& [function, gain] : gains.by_function) {
    const bool stands_out =
        std::abs(gain.samples) > std::max(errors_of_a_member * gain.error(), least_gain_of_a_member * busy) &&
        !is_rest_of_an_area(function);
    if (!is_whole(gain.area) && !stands_out) continue;
    auto& leap = by_area_and_way[{gain.area, is_whole(gain.area) || gain.samples > 0}];
    leap.area = gain.area;
    leap.functions.emplace_back(function, gain);
  }
  std::vector<Leap> leaps;
  for (auto& [key, leap] : by_area_and_way) {
    settle(leap, gains, is_whole(leap.area));
    const double least = is_whole(leap.area) ? least_leap_of_an_addition : least_leap_in_the_core;
    if (leap.is_clear() && std::abs(leap.samples) >= least * busy) leaps.push_back(std::move(leap));
  }
  return leaps;
}

}  // namespace model
