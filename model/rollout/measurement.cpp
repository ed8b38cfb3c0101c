#include "model/rollout/measurement.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "base/quantile.hpp"
#include "model/comparison/confounders.hpp"

namespace model::gate {
namespace {

constexpr int nearest_days = 3;
constexpr int placebo_windows = 32;
constexpr double placebos_in_a_row = 3;  // must fit in the past, or they are shortened
constexpr double share_of_tail = 0.4;
constexpr double share_of_unrest = 0.11;   // of the range between the quartiles
constexpr double quantile_of_scale = 0.7;  // about one standard deviation
// One boot differs from the next, which a past without reboots does not show. This size is our judgement.
constexpr double between_boots = 0.02;
constexpr double scale_of_an_unknown_host = 0.1;
// A drift that has longer to run goes further, by this power of the time.
constexpr double growth_of_drift = 0.25;
constexpr double scales_in_a_leap = 4;
constexpr double smallest_leap = 0.08;

class Meter {
 public:
  Meter(const PanelHost& one, const Panel& panel, Hours hours, const Pace& pace)
      : one_{one}, panel_{panel}, pace_{pace} {
    if (hours != Hours::total) return;
    const auto& used = one.host->usage.of(panel.recipe().series);
    sums_.emplace_back();
    for (int bin = 0; bin < one.cost.size(); ++bin) {
      const auto [actual, expected] = sums_.back();
      const double more = one.cost.has(bin) ? used[bin] : 0;
      sums_.emplace_back(actual + more, expected + (more > 0 ? more * std::exp(-one.cost[bin]) : 0));
    }
  }

  [[nodiscard]] std::optional<double> level_in(const BinRange& range) const {
    if (sums_.empty()) return one_.cost.median_in(range);
    const auto& first = sums_.at(static_cast<std::size_t>(range.from));
    const auto& last = sums_.at(static_cast<std::size_t>(std::max(range.from, range.to)));
    if (last.first <= first.first || last.second <= first.second) return std::nullopt;
    return std::log((last.first - first.first) / (last.second - first.second));
  }

  // The nearest hours drift least, and the whole window scatters least, so a level is the mean of the two.
  template <typename LevelIn>
  [[nodiscard]] std::optional<std::pair<double, double>> levels_of(const Window& window, const LevelIn& level) const {
    const auto blend = [&](const BinRange& whole, const BinRange& near) -> std::optional<double> {
      const auto of_whole = level(whole);
      if (!of_whole || near.size() == whole.size()) return of_whole;
      return std::midpoint(*of_whole, level(near).value_or(*of_whole));
    };
    const int near = std::clamp(window.after.size() / 4, pace_.day, nearest_days * pace_.day);
    const auto before = window.before.size() == 0 ? 0 : blend(window.before, window.before.last(near));
    const auto after = blend(window.after, sums_.empty() ? window.after.first(nearest_days * pace_.day) : window.after);
    return before && after ? std::optional{std::pair{*before, *after}} : std::nullopt;
  }

  [[nodiscard]] std::optional<std::pair<double, double>> cost_levels_of(const Window& window) const {
    if (one_.cost.count_in(window.after) < std::max(Pace::fewest_bins, window.after.size() / 16)) return std::nullopt;
    return levels_of(window, std::bind_front(&Meter::level_in, this));
  }

  [[nodiscard]] std::optional<Omission> trouble_with_load(const Window& window) const {
    if (!panel_.recipe().has_load) return std::nullopt;
    const auto& usage = one_.host->usage;
    if (const auto load = usage.load.median_in(pace_.latest_of({window.after.from, window.watched_until}));
        load && *load < one_.drained_below) {
      return Omission::drained;
    }
    const auto is_unlike = [&](const BinRange& range) {
      int comparable = 0;
      for (int bin = range.from; bin < range.to; ++bin)
        comparable += panel_.hours().has(bin) && usage.widest().has(bin) ? 1 : 0;
      return 4 * one_.cost.count_in(range) < comparable;
    };
    if (is_unlike(window.after) || is_unlike(window.after.last(pace_.day))) return Omission::other_load;
    return std::nullopt;
  }

  [[nodiscard]] bool is_nearly_idle(const Window& window) const {
    const auto mean_in = [&](const BinRange& range) {
      const auto& usage = one_.host->usage;
      Interval mean{{}, {}};
      mean.set(Series::cpu, usage.cpu.mean_in(range));
      mean.set(Series::system, usage.system.mean_in(range));
      mean.set(Series::tps, usage.load.mean_in(range));
      return mean;
    };
    const auto before = window.before.size() > 0 ? window.before : window.after;
    return lack_of_work_in(mean_in(before), mean_in(window.after), true).has_value();
  }

  // These have the window's shape and lie before it. `shortfall` is how many times shorter they had to be.
  [[nodiscard]] std::vector<Window> placebos_for(const Window& window, double& shortfall) const {
    BinRange past;
    for (const auto& stay : one_.stays) {
      const auto known = stay.within({one_.cost.extent().from, window.before.to});
      if (known.size() > past.size()) past = known;
    }
    const int reach = window.after.to - window.before.to;
    shortfall = std::max(placebos_in_a_row * reach / std::max(past.size(), 1), 1.0);
    const auto shortened = [&](int bins) { return static_cast<int>(bins / shortfall); };
    const int gap = shortened(window.after.from - window.before.to);
    const int length = std::max(shortened(window.after.size()), pace_.latest_of(window.after).size());
    const BinRange starts{past.from + std::min(pace_.day, past.size() / 3), past.to - gap - length + 1};
    std::vector<Window> placebos;
    const int count = std::min(placebo_windows, starts.size());
    for (int index = 0; index < count; ++index) {
      const int start = starts.to - 1 - index * starts.size() / count;
      const BinRange after{start + gap, start + gap + length};
      placebos.push_back({BinRange{past.from, start}.last(window.before.size()), after, after, after.to});
    }
    return placebos;
  }

  // A host that is restless just now is less sure than its past says.
  [[nodiscard]] double unrest_in(const Window& window) const {
    const auto spread = [&](const BinRange& range) {
      auto known = one_.cost.known_in(range);
      return known.size() < 3 ? 0 : base::quantile(known, 0.75) - base::quantile(known, 0.25);
    };
    return share_of_unrest * std::hypot(spread(window.before.last(2 * pace_.day)), spread(window.after));
  }

 private:
  const PanelHost& one_;
  const Panel& panel_;
  const Pace& pace_;
  std::vector<std::pair<double, double>> sums_;  // of the actual and the expected CPU time, up to each bin
};

template <typename Items, typename Predicate>
double share_of(const Items& items, Predicate fits) {
  return items.empty() ? 0
                       : static_cast<double>(std::ranges::count_if(items, fits)) / static_cast<double>(items.size());
}

double scale_of(std::vector<double> steps, double shortfall) {
  if (steps.empty()) return scale_of_an_unknown_host;
  for (auto& step : steps) step = std::abs(step);
  // Work that comes and goes shows only in the tail.
  const double usual = std::max(base::quantile(steps, quantile_of_scale), share_of_tail * base::quantile(steps, 0.9));
  return std::hypot(usual * std::pow(shortfall, growth_of_drift), between_boots);
}

// A cost that more than doubles or halves is often a job that began or ended, so it must not outweigh the other hosts.
double doubt_of_huge_step(double step) {
  constexpr double share = 0.2;
  return share * std::max(std::abs(step) - std::numbers::ln2, 0.0);
}

void add_past(Measurement& found, const Meter& meter) {
  const auto placebos = meter.placebos_for(found.window, found.shortfall);
  std::vector<double> steps;
  std::vector<std::optional<Omission>> troubles;
  for (const auto& placebo : placebos) {
    if (const auto levels = meter.cost_levels_of(placebo)) steps.push_back(levels->second - levels->first);
    troubles.push_back(meter.trouble_with_load(placebo));
  }
  found.past.drained = share_of(troubles, [](const auto& one) { return one == Omission::drained; });
  found.past.other_load = share_of(troubles, [](const auto& one) { return one == Omission::other_load; });
  if (!found.step) return;
  const double scale = found.step->scale = std::hypot(scale_of(steps, found.shortfall), meter.unrest_in(found.window),
                                                      doubt_of_huge_step(found.step->value));
  found.past.leapt = share_of(steps, [&](double past) { return is_leap({past, scale}); });
  found.past.fell = share_of(steps, [&](double past) { return is_leap({-past, scale}); });
}

double part_from_past(const Step& step) {
  return std::sqrt(std::max(step.scale * step.scale - between_boots * between_boots, 0.0));
}

void add_deviations_from_past(std::vector<double>& deviations, const std::vector<Step>& steps) {
  constexpr double least_part = 0.005;
  if (steps.size() < Fleet::fewest_hosts) return;
  const double mean = huber_mean(steps);
  const auto count = static_cast<double>(steps.size());
  for (const auto& step : steps) {
    deviations.push_back(std::abs(step.value - mean) / std::max(part_from_past(step), least_part) *
                         std::sqrt(count / (count - 1)));
  }
}

}  // namespace

std::vector<Step> steps_of(const std::vector<Measurement>& side, const HostFilter& is_wanted) {
  std::vector<Step> steps;
  for (const auto& one : side) {
    if (one.step && (!is_wanted || is_wanted(*one.host))) steps.push_back(*one.step);
  }
  return steps;
}

void calibrate_scales(std::vector<Measurement>& patched, std::vector<Measurement>& controls) {
  constexpr double worth_of_the_past = 2;  // in hosts
  std::vector<double> deviations;
  for (const auto* side : {&patched, &controls}) add_deviations_from_past(deviations, steps_of(*side));
  if (deviations.empty()) return;
  const auto count = static_cast<double>(deviations.size());
  const double seen = base::quantile(std::move(deviations), quantile_of_scale);
  const double factor = std::sqrt((count * seen * seen + worth_of_the_past) / (count + worth_of_the_past));
  for (auto* side : {&patched, &controls}) {
    for (auto& one : *side) {
      const double least = std::pow(one.shortfall, -0.5 - growth_of_drift);
      if (one.step)
        one.step->scale = std::hypot(std::clamp(factor, least, 1.0) * part_from_past(*one.step), between_boots);
    }
  }
}

bool is_leap(const Step& step) { return step.value >= std::max(scales_in_a_leap * step.scale, smallest_leap); }

Measurement measure(const PanelHost& one, const Panel& panel, Window window, Hours hours, const Pace& pace) {
  if (hours == Hours::latest) window.after = window.latest;
  const Meter meter{one, panel, hours, pace};
  Measurement found{one.host, window};
  if (one.is_flat_out || meter.is_nearly_idle(window)) {
    found.omission = one.is_flat_out ? Omission::flat_out : Omission::nearly_idle;
    return found;
  }
  found.omission = meter.trouble_with_load(window);
  const auto& usage = one.host->usage;
  if (const auto levels = meter.cost_levels_of(window)) {
    found.step = {levels->second - levels->first};
    found.level_before = levels->first;
    if (const auto shared = meter.levels_of(window, std::bind_front(&Track::median_in, &panel.hours())))
      found.shared = shared->second - shared->first;
    const auto first = meter.level_in(window.after.first(window.after.size() / 2));
    const auto second = meter.level_in(window.after.last(window.after.size() / 2));
    if (first && second) found.fade = *first - *second;
  } else if (!found.omission) {
    const bool has_work = panel.recipe().has_load && usage.load.count_in(window.after) >= Pace::fewest_bins;
    found.omission = has_work ? Omission::other_load : Omission::no_data;
  }
  const auto before = window.before.size() > 0 ? usage.load.median_in(window.before) : 1;
  if (const auto after = usage.load.median_in(window.after); panel.recipe().has_load && before > 0 && after > 0)
    found.load_step = std::log(*after / *before);
  if (window.before.size() > 0) add_past(found, meter);
  return found;
}

}  // namespace model::gate
