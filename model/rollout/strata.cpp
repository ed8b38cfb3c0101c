#include "model/rollout/strata.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/quantile.hpp"

namespace model::gate {
namespace {

// We judge that cold caches may add this share just after a reboot.
constexpr double cold_cost = 0.4;
// A cost that is seen to fade is taken to go on fading, with a time constant of up to so many of the usual ones.
constexpr double slowest_fade = 4;
constexpr double least_scale_of_peers = 0.03;
constexpr int most_windows_tried = 16;

// The comparison ends where later waves have taken most of the controls. Returns why there is none, if so.
std::optional<Omission> find_window(Window& window, const HostPatch& patch, const Panel& panel, const Pace& pace,
                                    int now) {
  auto since = pace.grid.inside(patch.span).within({0, now});
  window.watched_until = since.to;
  if (pace.settled_part_of(since).size() < Pace::fewest_bins) return Omission::too_soon;
  int at_first = 0;
  for (int bin = since.from; bin < since.first(pace.day).to; ++bin)
    at_first = std::max(at_first, panel.controls_in(bin));
  while (since.size() > 0 && (!panel.hours().has(since.to - 1) || 4 * panel.controls_in(since.to - 1) < at_first))
    --since.to;
  window.after = pace.settled_part_of(since);
  if (panel.recipe().basis == Basis::own_past) window.before = pace.grid.inside(*patch.baseline).last(pace.before);
  return window.after.size() < Pace::fewest_bins ? std::optional{Omission::no_controls} : std::nullopt;
}

// Returns the part of the window in which the host can be a control, if that is enough.
std::optional<Window> as_control(const PanelHost& one, Window window, const Pace& pace) {
  for (const auto& stay : one.stays) {
    const auto before = window.before.within(stay);
    const auto after = window.after.within(stay);
    const bool fits = window.before.size() == 0 ? after.size() >= Pace::fewest_bins
                                                : stay.covers(window.after) && before.size() >= pace.day;
    if (fits) return Window{before.size() > 0 ? before : BinRange{}, after, std::min(window.watched_until, stay.to)};
  }
  return std::nullopt;
}

// The controls take the patched hosts' windows in turn, so that both sides have the same mix of hours.
void add_controls(Stratum& stratum, const Panel& panel, const Pace& pace) {
  std::vector<Window> windows;
  for (const auto& one : stratum.patched) {
    if (one.window.after.size() >= Pace::fewest_bins) windows.push_back(one.window);
  }
  std::ranges::sort(windows, {}, [](const Window& one) { return one.after.from; });
  const auto count = windows.size();
  std::size_t turn = 0;
  for (const auto& one : panel.hosts()) {
    // The golden ratio spreads any number of controls evenly over the windows.
    const auto first =
        static_cast<std::size_t>(std::fmod(0.618034 * static_cast<double>(++turn), 1) * static_cast<double>(count));
    const auto tries = std::min<std::size_t>(count, most_windows_tried);
    for (std::size_t attempt = 0; attempt < tries; ++attempt) {
      const auto window = as_control(one, windows[(first + attempt * count / tries) % count], pace);
      if (!window || one.host->usage.widest().count_in(window->after) == 0) continue;
      stratum.controls.push_back(measure(one, panel, *window, pace));
      break;
    }
  }
}

std::vector<Step> steps_of(const std::vector<Measurement>& side, Hours hours, const HostFilter& is_wanted = {}) {
  std::vector<Step> steps;
  for (const auto& one : side) {
    if (one.steps.contains(hours) && (!is_wanted || is_wanted(*one.host))) steps.push_back(one.steps.at(hours));
  }
  return steps;
}

// Peers have no placebo windows. Their scale is how far they lie from one another, widened where they are few.
void set_scales_of_peers(Stratum& stratum, Hours hours) {
  std::vector<double> values;
  for (const auto& step : steps_of(stratum.controls, hours)) values.push_back(step.value);
  if (values.size() < Fleet::fewest_hosts) return;
  const double middle = base::middle_of(values);
  const auto count = static_cast<double>(values.size());
  for (auto& value : values) value = std::abs(value - middle);
  const double scale =
      std::max(base::quantile(std::move(values), 0.7), least_scale_of_peers) * std::sqrt(count / (count - 2));
  for (auto* side : {&stratum.patched, &stratum.controls}) {
    for (auto& one : *side) {
      if (one.steps.contains(hours)) one.steps.at(hours).scale = scale;
    }
  }
}

// Takes from `waiting` the hosts that this panel can judge.
Stratum stratum_from(const Panel& panel, std::set<const FleetHost*>& waiting, const Pace& pace, int now) {
  Stratum stratum{panel.recipe()};
  const bool is_of_peers = panel.recipe().basis == Basis::peers;
  for (const auto& one : panel.hosts()) {
    if (!waiting.contains(one.host)) continue;
    const auto& patch = *one.host->patch;
    const bool has_past =
        patch.baseline && one.host->usage.widest().count_in(pace.grid.inside(*patch.baseline)) >= pace.day;
    if (!is_of_peers && !has_past) continue;
    Window window;
    if (find_window(window, patch, panel, pace, now)) continue;
    const auto& found = stratum.patched.emplace_back(measure(one, panel, window, pace));
    auto& course = stratum.courses[one.host] = Track{window.after.to};
    for (int bin = pace.grid.inside(patch.span).from; bin < window.after.to; ++bin)
      course.set(bin, one.cost[bin] - found.level_before);
  }
  add_controls(stratum, panel, pace);
  for (const auto hours : {Hours::all, Hours::latest, Hours::busiest}) {
    if (is_of_peers) set_scales_of_peers(stratum, hours);
  }
  if (const auto steps = steps_of(stratum.controls, Hours::all); steps.size() >= Fleet::fewest_hosts) {
    stratum.shared = huber_mean(steps);
    for (const auto& one : stratum.patched) waiting.erase(one.host);
  }
  return stratum;
}

// Returns how much of the effect will be gone once it has stopped fading, as far as that is beyond doubt.
double fading_part(const std::vector<Step>& fades, Seconds half_window, const Pace& pace) {
  if (fades.empty() || pace.cold_fades_in <= Seconds{}) return 0;
  const double fade = huber_mean(fades);
  std::vector<double> deviations;
  for (const auto& one : fades) deviations.push_back(std::abs(one.value - fade));
  const double error = base::quantile(deviations, 0.68) * std::sqrt(2 / static_cast<double>(fades.size()));
  return std::max(fade - error, 0.0) * (0.5 + 1 / std::expm1(half_window / (slowest_fade * pace.cold_fades_in)));
}

}  // namespace

std::optional<Step> Stratum::net_of(const Measurement& one) const {
  if (!shared || !one.steps.contains(Hours::all)) return std::nullopt;
  const auto& step = one.steps.at(Hours::all);
  return Step{step.value - *shared, step.scale};
}

Strata strata_of(const Hosts& hosts, Series series, const Candidate& candidate, const Pace& pace, int now) {
  std::set<const FleetHost*> waiting;
  std::map<HostLabels, Hosts> kinds;
  for (const auto* host : hosts) {
    kinds[host->kind()].push_back(host);
    const bool has_time =
        host->patch &&
        pace.settled_part_of(pace.grid.inside(host->patch->span).within({0, now})).size() >= Pace::fewest_bins;
    if (has_time && host->usage.of(series).size() > 0) waiting.insert(host);
  }
  Strata strata;
  const auto try_with = [&](const Hosts& members, Basis basis, bool has_load) {
    const auto is_waiting = [&](const FleetHost* host) {
      return waiting.contains(host) && (basis == Basis::peers || host->patch->baseline);
    };
    if (std::ranges::none_of(members, is_waiting)) return;
    auto stratum = stratum_from({members, {series, basis, has_load}, candidate, pace}, waiting, pace, now);
    if (stratum.shared) strata.push_back(std::move(stratum));
  };
  // The best comparison that a host can have is taken. Only hosts of one kind can stand in for its own past.
  for (const bool has_load : {true, false}) {
    for (const auto& [kind, members] : kinds) try_with(members, Basis::own_past, has_load);
    if (kinds.size() > 1) try_with(hosts, Basis::own_past, has_load);
  }
  for (const bool has_load : {true, false}) {
    for (const auto& [kind, members] : kinds) try_with(members, Basis::peers, has_load);
  }
  return strata;
}

double cold_allowance(const Measurement& one, const Pace& pace) {
  if (pace.cold_fades_in <= Seconds{}) return 0;
  const auto& after = one.window.after;
  const auto age = pace.grid.start_of(after.from) + after.size() * pace.grid.bin / 2 - one.host->patch->span.from;
  return cold_cost * std::exp(-age / pace.cold_fades_in);
}

std::optional<Effect> effect_in(const Strata& strata, const Selection& selection, const Pace& pace) {
  std::vector<Sides> all;
  std::vector<Step> shared;
  std::vector<Step> colds;
  std::vector<Step> fades;
  std::vector<int> lengths;
  for (const auto& stratum : strata) {
    auto& sides = all.emplace_back(Sides{steps_of(stratum.patched, selection.hours, selection.patched),
                                         steps_of(stratum.controls, selection.hours, selection.controls)});
    if (sides.controls.size() < Fleet::fewest_hosts) sides.controls = steps_of(stratum.controls, selection.hours);
    if (sides.patched.empty() || sides.controls.size() < Fleet::fewest_hosts) continue;
    const double of_controls = huber_mean(sides.controls);
    for (const auto& one : stratum.patched) {
      if (!one.steps.contains(selection.hours) || (selection.patched && !selection.patched(*one.host))) continue;
      const double scale = one.steps.at(selection.hours).scale;
      if (stratum.recipe.basis == Basis::own_past) shared.push_back({one.shared + of_controls, scale});
      colds.push_back({cold_allowance(one, pace), scale});
      if (one.window.after.from - pace.grid.inside(one.host->patch->span).from >= pace.settle) continue;
      fades.push_back({one.fade, scale});
      lengths.push_back(one.window.after.size());
    }
  }
  const auto found = pooled(all, selection.fewest);
  if (!found) return std::nullopt;
  const auto half_window = lengths.empty() ? Seconds{} : base::median(lengths) * pace.grid.bin / 2;
  const double fading =
      fading_part(fades, half_window, pace) * static_cast<double>(fades.size()) / static_cast<double>(colds.size());
  return Effect{*found, shared.empty() ? std::nullopt : std::optional{huber_mean(shared)},
                std::max(huber_mean(colds), fading)};
}

}  // namespace model::gate
