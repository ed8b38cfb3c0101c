#include "model/kernel_time/causes.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "model/kernel_time/call_chain.hpp"
#include "model/kernel_time/leaps.hpp"
#include "model/kernel_time/priced_causes.hpp"
#include "model/kernel_time/suspects.hpp"

namespace model {
namespace {

constexpr double fewest_busy_samples = 200;
constexpr double most_not_compared = 0.25;  // of the kernel's time, if nothing is to be found
constexpr std::size_t most_profiles_for_dispersion = 48;
constexpr double share_of_a_profile_astray = 0.1;

struct ProfileSum {
  KernelProfile whole;
  std::vector<KeptProfile> parts;
  Seconds shortest = longest_new_profile;
  bool has_damage = false;
};

ProfileSum profiles_in(const Intervals& intervals, const Span& span, const Span& allowed) {
  ProfileSum sum;
  for (const auto& interval : intervals) {
    if (!interval.profile || interval.end() <= span.from || interval.start > span.to + longest_old_profile) continue;
    KernelProfile profile;
    try {
      profile = (*interval.profile)();
    } catch (const base::ParseError&) {
      sum.has_damage = true;
      continue;
    }
    const auto end = interval.end();
    const auto slack = share_of_a_profile_astray * std::min(profile.span, interval.length);
    if (!span.contains(end - profile.span / 2) || end - profile.span + slack < allowed.from || end - slack > allowed.to)
      continue;
    (sum.whole += profile).bound();
    sum.shortest = std::min(sum.shortest, profile.span);
    sum.parts.push_back(interval.profile);
  }
  return sum;
}

Causes::Side side_of(const KernelProfile& profile) {
  Causes::Side side{profile.busy};
  for (const auto& [site, counts] : profile.sites) {
    if (const auto found = counts.find(pseudo_function::entering); found != counts.end())
      side.entering += found->second;
    const std::array others{entry_name::page_fault,    entry_name::exception, entry_name::interrupt,
                            entry_name::kernel_thread, entry_name::unknown,   entry_name::other};
    if (std::ranges::count(others, site.entry) == 0) side.in_calls += sum_of_counts(counts);
  }
  return side;
}

// The quasi-Poisson dispersion of each leap: how many of its errors the earlier profiles lie from their own sum, as a
// root mean square. A nightly job that comes round again is then no cause.
void widen_by_dispersion(std::vector<Leap>& leaps, const ProfileSum& before) {
  if (leaps.empty() || before.parts.size() < 2) return;
  std::vector<double> squares(leaps.size());
  const auto count = std::min(before.parts.size(), most_profiles_for_dispersion);
  for (std::size_t index = 0; index < count; ++index) {
    auto gains = gains_between(before.whole, (*before.parts[index * before.parts.size() / count])());
    for (std::size_t leap = 0; leap < leaps.size(); ++leap) {
      Gain sum;
      for (const auto& [function, gain] : leaps[leap].functions) sum += gains.by_function[function];
      if (sum.error() > 0) squares[leap] += std::pow(sum.samples / sum.error(), 2);
    }
  }
  for (std::size_t leap = 0; leap < leaps.size(); ++leap)
    leaps[leap].error *= std::sqrt(std::max(squares[leap] / static_cast<double>(count), 1.0));
}

// The comparison pools the containers that only one side has. This finds the one among them that pays.
Site site_of(const Leap& leap, const KernelProfile& after) {
  const double sign = leap.sum.samples < 0 ? -1 : 1;
  const auto by_gain = [&](const auto& site) { return sign * site.second; };
  auto site = std::ranges::max_element(leap.sum.by_site, {}, by_gain)->first;
  const auto pooled = site;
  double most = 0;
  for (const auto& [own, counts] : after.sites) {
    const bool is_among_them = pooled.service == any_container && own.service.starts_with(any_container) &&
                               own.entry == pooled.entry && !leap.sum.by_site.contains(own);
    if (!is_among_them) continue;
    const auto found = counts.find(leap.functions.front().first);
    if (found != counts.end() && found->second > most) std::tie(site, most) = std::tie(own, found->second);
  }
  return site;
}

// The samples show only the time in the functions themselves. Those also slow other code, by taking its room in the
// caches, and a partly idle host makes some of it up by sleeping less. The two allowances are from planted costs.
Change size_of_leap(const Leap& leap, double busy) {
  constexpr double errors_in_the_interval = 2;
  constexpr double may_be_less_by = 0.3;
  constexpr double may_be_more_by = 0.8;
  const double value = leap.samples / busy;
  const double noise = errors_in_the_interval * leap.error / std::abs(leap.samples);
  const double least = value * (1 - std::hypot(noise, may_be_less_by));
  const double most = std::min(value * (1 + std::hypot(noise, may_be_more_by)), 1.0);
  return {value, std::min(least, most), std::max(least, most)};
}

KernelCause cause_of(const Leap& leap, const KernelProfile& after, const LevelChange& level) {
  constexpr std::size_t most_functions_told = 5;
  const auto role = role_of(leap.area);
  KernelCause cause{.area = std::string{base::name_of(leap.area)},
                    .size = size_of_leap(leap, after.busy),
                    .is_mitigation = role == AreaRole::mitigation,
                    .site = site_of(leap, after)};
  // A mitigation slows some code more than other code, but hardly by enough to double its time.
  const bool may_be_slowed = level.has_other_mitigations != false && role != AreaRole::mitigation &&
                             (role == AreaRole::core || std::abs(leap.samples) < leap.sum.expected);
  if (may_be_slowed && !(leap.area == Area::clock && level.has_other_clock)) cause.is_mitigation.reset();
  for (const auto& [function, gain] : leap.functions) {
    if (is_rest_of_an_area(function) || gain.samples * leap.samples <= 0) continue;
    if (cause.functions.size() < most_functions_told)
      cause.functions.push_back({function, gain.expected / after.busy, (gain.expected + gain.samples) / after.busy});
  }
  return cause;
}

std::optional<NoCauses> why_nothing_is_proven(const Causes& causes, const KernelProfile& before,
                                              const KernelProfile& after) {
  if (std::min(before.busy, after.busy) < Causes::samples_to_clear) return NoCauses::too_few_samples;
  for (const auto* side : {&before, &after}) {
    if (side->in_entry(entry_name::unknown) > most_not_compared * side->in_kernel()) return NoCauses::no_call_chains;
  }
  if (!causes.level.has_other_mitigations.has_value()) return NoCauses::unread_mitigations;
  if (causes.has_unpriced_change()) return NoCauses::unpriced_mitigation;
  if (!causes.suspects.empty()) return NoCauses::suspects;
  if (causes.not_compared * after.busy > most_not_compared * after.in_kernel()) return NoCauses::other_calls;
  return std::nullopt;
}

std::optional<Seconds> wait_for_samples(const ProfileSum& before, const KernelProfile& after, const Span& since) {
  constexpr double profiles_missed_for_good = 3;
  if (after.busy >= Causes::samples_to_clear || before.whole.busy < Causes::samples_to_clear) return std::nullopt;
  if (after.busy == 0 && since.length() > profiles_missed_for_good * before.shortest) return std::nullopt;
  const auto& pace = after.busy > 0 ? after : before.whole;
  // The samples come a whole profile at a time.
  return std::max((Causes::samples_to_clear - after.busy) / pace.busy * pace.span, before.shortest);
}

void compare_profiles(Causes& causes, const ProfileSum& before, const KernelProfile& after, bool is_settling) {
  auto gains = causes.level.has_other_clock ? gains_across_clock_sources(before.whole, after)
                                            : gains_between(before.whole, after);
  if (causes.level.has_other_build) cancel_cost_shifts(gains);
  for (const auto& [area, samples] : gains.not_compared) causes.not_compared += samples / after.busy;

  auto leaps = leaps_in(gains, after.busy, causes.level.has_other_clock);
  widen_by_dispersion(leaps, before);
  auto [found, net] = priced_causes(before.whole, after, causes.level);
  causes.mitigations = net;
  std::erase_if(leaps, [](const Leap& leap) { return !leap.is_clear(); });
  causes.suspects = take_suspects(gains, leaps, after.busy, is_settling);
  for (const auto& leap : leaps) {
    auto cause = cause_of(leap, after, causes.level);
    // Most of what a thunk costs lands outside it, so its samples only name the function.
    const auto priced = std::ranges::find(found, cause.area, &KernelCause::area);
    if (priced != found.end() && priced->is_priced) {
      std::tie(priced->functions, priced->site) = std::tie(cause.functions, cause.site);
    } else {
      found.push_back(std::move(cause));
    }
  }
  std::ranges::stable_sort(found, std::greater{}, [](const KernelCause& one) { return std::abs(one.size.value); });
  for (auto& cause : found) (cause.size.value > 0 ? causes.dearer : causes.cheaper).push_back(std::move(cause));
}

}  // namespace

LevelChange LevelChange::between(const PatchLevel& before, const PatchLevel& after) {
  const auto differs = [&](const std::string& name) {
    return before[name] && after[name] && before[name] != after[name];
  };
  LevelChange change{differs(fact::kernel) || differs(fact::kernel_build) || differs(fact::live_patches),
                     differs(fact::clock_source)};
  if (!before.mechanisms() || !after.mechanisms()) return change;
  std::tie(change.came, change.went) = mechanisms_turned_on_and_off(before, after);
  // A new kernel may mitigate a new flaw in a way that we have no name for.
  const auto is_other_line = [&](const auto& one) {
    const auto& [name, line] = one;
    const bool is_new = change.has_other_build && !before[name] && line != "Not affected" && line != "Vulnerable";
    return name.starts_with(fact::flaw_prefix) && (differs(name) || is_new);
  };
  change.has_other_mitigations = !change.came.empty() || !change.went.empty() || differs(fact::microcode) ||
                                 std::ranges::any_of(after.facts, is_other_line);
  return change;
}

Causes find_causes(const Intervals& intervals, const Span& before, const Span& after, const LevelChange& level,
                   bool is_settling) {
  const auto earlier = profiles_in(intervals, before, {Date::min(), before.to});
  const auto later = profiles_in(intervals, after, {before.to, Date::max()});
  Causes causes{.before = side_of(earlier.whole), .after = side_of(later.whole), .level = level};
  if (std::min(earlier.whole.busy, later.whole.busy) >= fewest_busy_samples)
    compare_profiles(causes, earlier, later.whole, is_settling);
  if (!causes.dearer.empty()) {
    causes.why_unknown.reset();
  } else if (earlier.has_damage || later.has_damage) {
    causes.why_unknown = NoCauses::damaged;
  } else if (!earlier.parts.empty()) {
    if (!later.parts.empty()) causes.why_unknown = why_nothing_is_proven(causes, earlier.whole, later.whole);
    causes.wait = wait_for_samples(earlier, later.whole, after);
  }
  return causes;
}

}  // namespace model
