#include "model/kernel_time/gains.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "model/kernel_time/call_chain.hpp"
#include "model/overhead/profile.hpp"

namespace model {
namespace {

constexpr double wander_of_a_function = 0.15;  // its standard deviation, as a share of the function's time
constexpr double errors_of_an_outlier = 3;
constexpr double fewest_before_for_a_scale = 20;
constexpr double fewest_after_for_a_scale = 5;
constexpr double fewest_of_a_service = 50;
constexpr double share_left_of_a_vanished_function = 0.25;

struct CountPair {
  Area area{};
  double before = 0;
  double after = 0;

  // Of `after - scale * before`. The second term is the binomial one, which holds where nothing changed.
  [[nodiscard]] double variance(double scale) const {
    return std::max(after + scale * scale * before, scale * (after + before));
  }
  [[nodiscard]] double errors_out(double scale) const {
    return std::abs(after - scale * before) /
           std::sqrt(variance(scale) + std::pow(wander_of_a_function * scale * before, 2));
  }
};
using CountPairs = std::map<std::string_view, CountPair>;

struct Scale {
  double value = 0;
  double relative_variance = 0;
};

// The ratio of the sums, with outliers taken out one at a time, the worst first.
std::optional<Scale> scale_among(std::vector<CountPair> pairs) {
  while (true) {
    CountPair sum;
    for (const auto& pair : pairs) {
      sum.before += pair.before;
      sum.after += pair.after;
    }
    if (sum.before < fewest_before_for_a_scale || sum.after < fewest_after_for_a_scale) return std::nullopt;
    const double scale = sum.after / sum.before;
    const auto worst = std::ranges::max_element(pairs, {}, [&](const auto& pair) { return pair.errors_out(scale); });
    if (worst->errors_out(scale) < errors_of_an_outlier) return Scale{scale, 1 / sum.before + 1 / sum.after};
    pairs.erase(worst);
  }
}

std::set<std::string> services_of(const KernelProfile& profile) {
  SampleCounts counts;
  for (const auto& [site, functions] : profile.sites) counts[site.service] += sum_of_counts(functions);
  std::set<std::string> services;
  for (const auto& [service, count] : counts) {
    if (count >= fewest_of_a_service) services.insert(service);
  }
  return services;
}

std::map<Site, CountPairs> pairs_by_site(const KernelProfile& before, const KernelProfile& after) {
  const auto earlier = services_of(before);
  const auto later = services_of(after);
  std::map<Site, CountPairs> sites;
  for (const auto& [profile, side] : {std::pair{&before, &CountPair::before}, std::pair{&after, &CountPair::after}}) {
    for (const auto& [site, counts] : profile->sites) {
      const bool is_on_both = earlier.contains(site.service) && later.contains(site.service);
      auto& pairs = sites[{is_on_both ? site.service : other_services, site.entry}];
      for (const auto& [function, count] : counts) pairs[function].*side += count;
    }
  }
  return sites;
}

void compare_site(const Site& site, CountPairs& pairs, Gains& gains) {
  std::vector<CountPair> steady;
  std::map<Area, std::vector<CountPair>> steady_by_area;
  for (auto& [function, pair] : pairs) {
    pair.area = area_of(function);
    if (role_of(pair.area) != AreaRole::core || is_rest_of_an_area(function)) continue;
    // How often a call sleeps or wakes another follows the load.
    if (pair.area != Area::scheduler) steady.push_back(pair);
    steady_by_area[pair.area].push_back(pair);
  }
  const bool is_one_call = site.entry != entry_name::unknown && site.entry != entry_name::other;
  const auto of_call = is_one_call ? scale_among(std::move(steady)) : std::nullopt;
  std::map<Area, std::optional<Scale>> of_area;
  for (auto& [area, some] : steady_by_area) of_area[area] = scale_among(std::move(some));

  for (const auto& [function, pair] : pairs) {
    const auto& row = base::row_of(pair.area);
    if (row.role == AreaRole::follows_load) continue;
    // The workload decides how much of a call is files and how much is network, so the function must stand out from
    // its own area too. A hook on packets must stand out from the network's work.
    auto nearby = row.role == AreaRole::core ? of_area[pair.area] : of_call;
    if (row.runs_per_packet) nearby = of_area[Area::network];
    if (!of_call || !nearby) {
      gains.not_compared[pair.area] += pair.after;
      continue;
    }
    const auto [least, most] = std::minmax(of_call->value, nearby->value);
    const double expected = std::clamp(pair.after, least * pair.before, most * pair.before);
    const double gain = pair.after - expected;
    const double variance = pair.variance(gain < 0 ? least : most) + expected * expected * nearby->relative_variance;
    gains.by_function[std::string{function}] += {pair.area, gain, expected, variance, {{site, gain}}};
  }
}

}  // namespace

Gain& Gain::operator+=(const Gain& more) {
  area = more.area;
  samples += more.samples;
  expected += more.expected;
  counting_variance += more.counting_variance;
  for (const auto& [site, gain] : more.by_site) by_site[site] += gain;
  return *this;
}

double Gain::error() const { return std::sqrt(counting_variance + std::pow(wander_of_a_function * expected, 2)); }

Gains gains_between(const KernelProfile& before, const KernelProfile& after) {
  Gains gains;
  for (auto& [site, pairs] : pairs_by_site(before, after)) compare_site(site, pairs, gains);
  return gains;
}

void cancel_cost_shifts(Gains& gains) {
  struct Moved {
    double gained = 0;
    double lost = 0;
  };
  std::vector<Gain*> moving;
  std::map<Site, Moved> moved;
  for (auto& [function, gain] : gains.by_function) {
    const double after = gain.expected + gain.samples;
    const bool came_or_went =
        std::min(after, gain.expected) < share_left_of_a_vanished_function * std::max(after, gain.expected);
    if (role_of(gain.area) != AreaRole::core) continue;
    if (!came_or_went && std::abs(gain.samples) < errors_of_an_outlier * gain.error()) continue;
    moving.push_back(&gain);
    for (const auto& [site, samples] : gain.by_site)
      (samples > 0 ? moved[site].gained : moved[site].lost) += std::abs(samples);
  }
  for (auto* gain : moving) {
    for (auto& [site, samples] : gain->by_site) {
      const auto [gained, lost] = moved[site];
      const double shifted = samples == 0 ? 0 : samples * std::min(gained, lost) / (samples > 0 ? gained : lost);
      samples -= shifted;
      gain->samples -= shifted;
      // The time that moved here wanders as it did where it was.
      gain->expected += std::max(shifted, 0.0);
    }
  }
}

}  // namespace model
