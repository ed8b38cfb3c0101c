#include "model/kernel_time/gains.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/text.hpp"
#include "model/kernel_time/call_chain.hpp"

namespace model {
namespace {

constexpr double wander_of_a_function = 0.15;  // its standard deviation, as a share of the function's time
constexpr double errors_of_an_outlier = 3;
constexpr double fewest_before_for_a_scale = 20;
constexpr double fewest_after_for_a_scale = 5;
constexpr double most_of_the_rest_in_one_function = 0.1;
constexpr double share_left_of_a_vanished_function = 0.25;

// These wait for memory, for longer the more connections or files the workload has.
constexpr auto searches_of_tables = std::to_array<std::string_view>(
    {"inet_lookup", "inet6_lookup", "inet_check_established", "inet_hash_connect", "udp4_lib_lookup", "udp6_lib_lookup",
     "__d_lookup", "filemap_get_entry", "filemap_get_read_batch"});

bool searches_a_table(std::string_view function) {
  return std::ranges::any_of(searches_of_tables, [&](auto name) { return base::contains(function, name); });
}

// The workload decides how many pages it takes and how large they are, and so how much there is to clear.
constexpr auto page_allocator = std::to_array<std::string_view>(
    {"alloc_pages", "alloc_frozen", "get_page_from", "rmqueue", "prep_new_page", "prep_compound", "post_alloc_hook",
     "kernel_init_pages", "clear_huge_page", "folio_zero", "free_frozen", "free_unref", "free_pages", "free_pcp",
     "free_tail_page", "free_one_page"});

bool handles_pages(std::string_view function) {
  // The slab allocator has a post_alloc_hook too.
  return !base::contains(function, "slab") &&
         std::ranges::any_of(page_allocator, [&](auto name) { return base::contains(function, name); });
}

struct CountPair {
  Area area{};
  double before = 0;
  double after = 0;
  bool is_rest = false;
  // A profile counts its smallest functions together, so this much of each side may lie in the area's rest.
  double hidden_before = 0;
  double hidden_after = 0;

  // The count nearest to the later one that scales in this range can explain.
  [[nodiscard]] double expected(double least, double most) const {
    return std::clamp(after, least * before - hidden_after, most * (before + hidden_before));
  }
  // Of `after - scale * before`. The second term is the binomial one, which holds where nothing changed.
  [[nodiscard]] double variance(double scale) const {
    return std::max(after + scale * scale * before, scale * (after + before));
  }
  [[nodiscard]] double errors_out(double scale) const {
    return std::abs(after - expected(scale, scale)) /
           std::sqrt(variance(scale) + std::pow(wander_of_a_function * scale * before, 2));
  }
};
using CountPairs = std::map<std::string_view, CountPair>;

struct Scale {
  double value = 0;
  double relative_variance = 0;
};

// The median of the functions' own ratios. Each counts by its inverse variance, so wander caps the weight of the
// largest.
double weighted_median_ratio(const std::vector<CountPair>& pairs) {
  std::vector<std::pair<double, double>> ratios;
  double left = 0;
  for (const auto& pair : pairs) {
    if (pair.before == 0 || pair.after == 0 || pair.is_rest) continue;
    const double weight = 1 / (1 / pair.before + 1 / pair.after + std::pow(wander_of_a_function, 2));
    ratios.emplace_back(pair.after / pair.before, weight);
    left += weight / 2;
  }
  std::ranges::sort(ratios);
  for (const auto& [ratio, weight] : ratios) {
    left -= weight;
    if (left <= 0) return ratio;
  }
  return 0;
}

// The ratio of the sums, without the outliers. It starts from the median, which one large function cannot move.
std::optional<Scale> scale_among(const std::vector<CountPair>& pairs) {
  constexpr int refinements = 3;
  Scale scale{weighted_median_ratio(pairs)};
  for (int turn = 0; turn < refinements; ++turn) {
    CountPair sum;
    for (const auto& pair : pairs) {
      if (!pair.is_rest && !(pair.errors_out(scale.value) < errors_of_an_outlier)) continue;
      sum.before += pair.before;
      sum.after += pair.after;
    }
    if (sum.before < fewest_before_for_a_scale || sum.after < fewest_after_for_a_scale) return std::nullopt;
    scale = {sum.after / sum.before, 1 / sum.before + 1 / sum.after};
  }
  return scale;
}

std::map<Site, CountPairs> pairs_by_site(const KernelProfile& before, const KernelProfile& after) {
  const auto has = [](const KernelProfile& profile, const std::string& service) {
    const auto first = profile.sites.lower_bound({service, ""});
    return first != profile.sites.end() && first->first.service == service;
  };
  std::map<Site, CountPairs> sites;
  for (const auto& [profile, side] : {std::pair{&before, &CountPair::before}, std::pair{&after, &CountPair::after}}) {
    for (const auto& [site, counts] : profile->sites) {
      const bool is_pooled =
          site.service.starts_with(any_container) && !(has(before, site.service) && has(after, site.service));
      auto& pairs = sites[{is_pooled ? std::string{any_container} : site.service, site.entry}];
      for (const auto& [function, count] : counts) pairs[function].*side += count;
    }
  }
  for (auto& [site, pairs] : sites) {
    for (auto& [function, pair] : pairs) {
      pair.area = area_of(function);
      pair.is_rest = is_rest_of_an_area(function);
      const auto rest = pairs.find(rest_of(pair.area));
      if (pair.is_rest || rest == pairs.end() || role_of(pair.area) != AreaRole::core) continue;
      pair.hidden_before = most_of_the_rest_in_one_function * rest->second.before;
      pair.hidden_after = most_of_the_rest_in_one_function * rest->second.after;
    }
  }
  return sites;
}

// How much more or less work one site did: in all, and in each of the core's areas.
class SiteScales {
 public:
  SiteScales(const Site& site, const CountPairs& pairs) {
    if (site.entry == entry_name::unknown || site.entry == entry_name::other) return;
    CountPair copying;
    std::vector<CountPair> steady;
    std::map<Area, std::vector<CountPair>> by_area;
    for (const auto& [function, pair] : pairs) {
      if (pair.area == Area::copying) {
        copying.before += pair.before;
        copying.after += pair.after;
      }
      if (role_of(pair.area) != AreaRole::core) continue;
      // How often a call sleeps or wakes another follows the load.
      if (pair.area != Area::scheduler) steady.push_back(pair);
      by_area[pair.area].push_back(pair);
    }
    of_call_ = scale_among(steady);
    has_other_sizes_ = of_call_ && copying.errors_out(of_call_->value) > errors_of_an_outlier;
    for (const auto& [area, some] : by_area) {
      if (const auto scale = scale_among(some)) of_area_[area] = *scale;
    }
  }

  [[nodiscard]] std::optional<Scale> of_call() const { return of_call_; }

  // Calls that copy more or fewer bytes than they did also take other paths.
  [[nodiscard]] bool has_other_sizes() const { return has_other_sizes_; }

  struct Range {
    double of_call = 0;
    double least = 0;
    double most = 0;
    double relative_variance = 0;
  };

  // The workload decides how much of a call is files and how much is network. So a function must stand out from its
  // own area too, a hook on packets from the network's, and any other addition from every area.
  [[nodiscard]] std::optional<Range> range_for(Area area) const {
    if (!of_call_) return std::nullopt;
    Range range{of_call_->value, of_call_->value, of_call_->value, of_call_->relative_variance};
    const auto& row = base::row_of(area);
    const bool goes_by_one = row.role == AreaRole::core || row.runs_per_packet;
    const auto own = row.runs_per_packet ? Area::network : area;
    if (goes_by_one && !of_area_.contains(own)) return std::nullopt;
    if (goes_by_one) range.relative_variance = of_area_.at(own).relative_variance;
    for (const auto& [nearby, scale] : of_area_) {
      if (goes_by_one ? nearby != own : nearby == Area::scheduler) continue;
      range.least = std::min(range.least, scale.value);
      range.most = std::max(range.most, scale.value);
    }
    return range;
  }

 private:
  std::optional<Scale> of_call_;
  bool has_other_sizes_ = false;
  std::map<Area, Scale> of_area_;
};

void compare_site(const Site& site, const CountPairs& pairs, double scale_of_host, Gains& gains) {
  const SiteScales scales{site, pairs};
  for (const auto& [function, pair] : pairs) {
    if (pair.area == Area::interrupts_off) {
      const double scale = scales.of_call().value_or(Scale{scale_of_host}).value;
      gains.doubtful[std::string{function}] += pair.after - scale * pair.before;
    }
    if (role_of(pair.area) == AreaRole::follows_load) continue;
    const auto range = scales.range_for(pair.area);
    if (!range) {
      gains.not_compared[pair.area] += pair.after;
      if (const auto scale = scales.of_call(); scale && role_of(pair.area) == AreaRole::core)
        gains.moved_in_small_areas[site].add(pair.after - scale->value * pair.before);
      gains.doubtful[std::string{function}] += pair.after - scale_of_host * pair.before;
      continue;
    }
    const bool follows_workload = role_of(pair.area) == AreaRole::core &&
                                  (scales.has_other_sizes() || searches_a_table(function) || handles_pages(function));
    const double expected = follows_workload ? pair.after : pair.expected(range->least, range->most);
    const double gain = pair.after - expected;
    const double variance =
        pair.variance(gain < 0 ? range->least : range->most) + expected * expected * range->relative_variance;
    gains.by_function[std::string{function}] += {pair.area, gain, expected, variance, {{site, gain}}};
    const double doubtful = expected - range->of_call * pair.before;
    gains.doubtful[std::string{function}] += doubtful;
    if (searches_a_table(function)) gains.in_searches[pair.area] += doubtful;
  }
}

// Takes the time that goes with the clock source out of the profile.
std::map<Site, SampleCounts> take_clock_time(KernelProfile& profile) {
  std::map<Site, SampleCounts> taken;
  for (auto& [site, counts] : profile.sites) {
    const bool is_clock_call = site.entry == "clock_gettime" || site.entry == "gettimeofday" || site.entry == "time";
    for (auto one = counts.begin(); one != counts.end();) {
      const auto& [function, count] = *one;
      const bool is_of_clock = area_of(function) == Area::clock;
      const bool reads_hardware =
          is_of_clock && (base::contains(function, "read") || base::contains(function, "_clock"));
      if (!is_clock_call && !reads_hardware) {
        ++one;
        continue;
      }
      taken[site][is_of_clock ? function : rest_of(Area::clock)] += count;
      profile.busy = std::max(profile.busy - count, 1.0);
      one = counts.erase(one);
    }
  }
  return taken;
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
  for (const auto& [site, pairs] : pairs_by_site(before, after))
    compare_site(site, pairs, after.busy / before.busy, gains);
  return gains;
}

Gains gains_across_clock_sources(KernelProfile before, KernelProfile after) {
  const auto earlier = take_clock_time(before);
  const auto later = take_clock_time(after);
  auto gains = gains_between(before, after);
  // What is left of the area does the same sums with any source.
  std::erase_if(gains.by_function, [](const auto& one) { return one.second.area == Area::clock; });
  gains.not_compared.erase(Area::clock);
  for (const auto& [site, counts] : later) {
    for (const auto& [function, count] : counts)
      gains.by_function[function] += {Area::clock, count, 0, count, {{site, count}}};
  }
  const double scale = after.busy / before.busy;
  for (const auto& [site, counts] : earlier) {
    for (const auto& [function, count] : counts) {
      const double expected = scale * count;
      gains.by_function[function] += {Area::clock, -expected, expected, scale * expected, {{site, -expected}}};
    }
  }
  return gains;
}

void cancel_cost_shifts(Gains& gains) {
  std::vector<Gain*> moving;
  auto moved = gains.moved_in_small_areas;
  for (auto& [function, gain] : gains.by_function) {
    const double after = gain.expected + gain.samples;
    const bool came_or_went =
        std::min(after, gain.expected) < share_left_of_a_vanished_function * std::max(after, gain.expected);
    if (role_of(gain.area) != AreaRole::core) continue;
    if (!came_or_went && std::abs(gain.samples) < errors_of_an_outlier * gain.error()) continue;
    moving.push_back(&gain);
    for (const auto& [site, samples] : gain.by_site) moved[site].add(samples);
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
