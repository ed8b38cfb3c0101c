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

constexpr int nearest_days = 2;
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

BinRange latest_of(const BinRange& range) { return range.last(std::max(range.size() / 3, Pace::fewest_bins)); }

class Meter {
 public:
  Meter(const PanelHost& one, const Panel& panel, const Pace& pace) : one_{one}, panel_{panel}, pace_{pace} {}

  // The nearest hours drift least, and the whole window scatters least, so each side is the mean of the two.
  [[nodiscard]] std::optional<double> level_before(const Track& track, const Window& window) const {
    if (window.before.size() == 0) return 0;
    const auto whole = track.median_in(window.before);
    if (!whole) return std::nullopt;
    return std::midpoint(*whole, track.median_in(window.before.last(pace_.day)).value_or(*whole));
  }

  [[nodiscard]] std::optional<double> step_of(const Track& track, const Window& window, Hours hours) const {
    const auto after = hours == Hours::latest ? latest_of(window.after) : window.after;
    if (track.count_in(after) < std::max(Pace::fewest_bins, after.size() / 16)) return std::nullopt;
    const auto before = level_before(track, window);
    if (!before) return std::nullopt;
    const double whole = *track.median_in(after);
    if (after.size() <= nearest_days * pace_.day) return whole - *before;
    return std::midpoint(whole, track.median_in(after.first(nearest_days * pace_.day)).value_or(whole)) - *before;
  }

  [[nodiscard]] Track busiest_hours() const {
    Track track{one_.cost.size()};
    const auto& load = one_.host->usage.load;
    for (int bin = 0; bin < track.size(); ++bin) {
      if (load.has(bin) && load[bin] >= one_.busy_from) track.set(bin, one_.cost[bin]);
    }
    return track;
  }

  [[nodiscard]] std::optional<Omission> trouble_with_load(const Window& window) const {
    if (!panel_.recipe().has_load) return std::nullopt;
    const auto& usage = one_.host->usage;
    if (const auto load = usage.load.median_in(latest_of({window.after.from, window.watched_until}));
        load && *load < one_.drained_below) {
      return Omission::drained;
    }
    const auto is_unlike = [&](const BinRange& range) {
      int comparable = 0;
      for (int bin = range.from; bin < range.to; ++bin)
        comparable += panel_.hours().has(bin) && usage.widest().has(bin) ? 1 : 0;
      return 4 * one_.cost.count_in(range) < comparable;
    };
    const auto latest = latest_of(window.after);
    if (is_unlike(window.after) || (latest.size() >= pace_.day && is_unlike(latest))) return Omission::other_load;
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
    const int length = std::max(shortened(window.after.size()), Pace::fewest_bins);
    const BinRange starts{past.from + std::min(pace_.day, past.size() / 3), past.to - gap - length + 1};
    std::vector<Window> placebos;
    const int count = std::min(placebo_windows, starts.size());
    for (int index = 0; index < count; ++index) {
      const int start = starts.to - 1 - index * starts.size() / count;
      const BinRange after{start + gap, start + gap + length};
      placebos.push_back({BinRange{past.from, start}.last(window.before.size()), after, after.to});
    }
    return placebos;
  }

  // A host that is restless just now is less sure than its past says.
  [[nodiscard]] double unrest_in(const Window& window) const {
    const auto spread = [&](const BinRange& range) {
      auto known = one_.cost.known_in(range);
      return known.size() < 3 ? 0 : base::quantile(known, 0.75) - base::quantile(known, 0.25);
    };
    return share_of_unrest * std::hypot(spread(window.before.last(nearest_days * pace_.day)), spread(window.after));
  }

 private:
  const PanelHost& one_;
  const Panel& panel_;
  const Pace& pace_;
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

void add_past(Measurement& found, const Meter& meter, const Track& all, const Track& busiest) {
  const auto placebos = meter.placebos_for(found.window, found.shortfall);
  for (auto& [hours, step] : found.steps) {
    std::vector<double> steps;
    for (const auto& placebo : placebos) {
      if (const auto past = meter.step_of(hours == Hours::busiest ? busiest : all, placebo, hours))
        steps.push_back(*past);
    }
    step.scale =
        std::hypot(scale_of(steps, found.shortfall), meter.unrest_in(found.window), doubt_of_huge_step(step.value));
    if (hours != Hours::all) continue;
    found.past.leapt = share_of(steps, [&](double past) { return is_leap({past, step.scale}); });
    found.past.fell = share_of(steps, [&](double past) { return is_leap({-past, step.scale}); });
  }
  std::vector<std::optional<Omission>> troubles;
  std::ranges::transform(placebos, std::back_inserter(troubles), std::bind_front(&Meter::trouble_with_load, &meter));
  found.past.drained = share_of(troubles, [](const auto& one) { return one == Omission::drained; });
  found.past.other_load = share_of(troubles, [](const auto& one) { return one == Omission::other_load; });
}

double part_from_past(const Step& step) {
  return std::sqrt(std::max(step.scale * step.scale - between_boots * between_boots, 0.0));
}

void add_deviations_from_past(std::vector<double>& deviations, const std::vector<Measurement>& side, Hours hours) {
  constexpr double least_part = 0.005;
  std::vector<Step> steps;
  for (const auto& one : side) {
    if (one.steps.contains(hours)) steps.push_back(one.steps.at(hours));
  }
  if (steps.size() < Fleet::fewest_hosts) return;
  const double mean = huber_mean(steps);
  const auto count = static_cast<double>(steps.size());
  for (const auto& step : steps) {
    deviations.push_back(std::abs(step.value - mean) / std::max(part_from_past(step), least_part) *
                         std::sqrt(count / (count - 1)));
  }
}

}  // namespace

void calibrate_scales(std::vector<Measurement>& patched, std::vector<Measurement>& controls, Hours hours) {
  constexpr double worth_of_the_past = 2;  // in hosts
  std::vector<double> deviations;
  for (const auto* side : {&patched, &controls}) add_deviations_from_past(deviations, *side, hours);
  if (deviations.empty()) return;
  const auto count = static_cast<double>(deviations.size());
  const double seen = base::quantile(std::move(deviations), quantile_of_scale);
  const double factor = std::sqrt((count * seen * seen + worth_of_the_past) / (count + worth_of_the_past));
  for (auto* side : {&patched, &controls}) {
    for (auto& one : *side) {
      if (!one.steps.contains(hours)) continue;
      auto& step = one.steps.at(hours);
      const double least = std::pow(one.shortfall, -0.5 - growth_of_drift);
      step.scale = std::hypot(std::clamp(factor, least, 1.0) * part_from_past(step), between_boots);
    }
  }
}

bool is_leap(const Step& step) { return step.value >= std::max(scales_in_a_leap * step.scale, smallest_leap); }

Measurement measure(const PanelHost& one, const Panel& panel, const Window& window, const Pace& pace) {
  const Meter meter{one, panel, pace};
  Measurement found{one.host, window};
  if (one.is_flat_out || meter.is_nearly_idle(window)) {
    found.omission = one.is_flat_out ? Omission::flat_out : Omission::nearly_idle;
    return found;
  }
  found.omission = meter.trouble_with_load(window);
  const auto step = meter.step_of(one.cost, window, Hours::all);
  Track busiest;
  if (step) {
    found.steps[Hours::all] = {*step};
    found.level_before = meter.level_before(one.cost, window).value();
    found.shared = meter.step_of(panel.hours(), window, Hours::all).value_or(0);
    const auto first = one.cost.median_in(window.after.first(window.after.size() / 2));
    const auto second = one.cost.median_in(window.after.last(window.after.size() / 2));
    if (first && second) found.fade = *first - *second;
  } else if (!found.omission) {
    found.omission = Omission::no_data;
  }
  if (step && panel.recipe().series == Series::cpu && window.after.size() >= pace.day) {
    if (panel.recipe().has_load) busiest = meter.busiest_hours();
    if (const auto part = meter.step_of(one.cost, window, Hours::latest)) found.steps[Hours::latest] = {*part};
    if (const auto part = meter.step_of(busiest, window, Hours::busiest)) found.steps[Hours::busiest] = {*part};
  }
  if (window.before.size() > 0) add_past(found, meter, one.cost, busiest);
  return found;
}

}  // namespace model::gate
