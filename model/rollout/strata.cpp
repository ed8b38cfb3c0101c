#include "model/rollout/strata.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/quantile.hpp"

namespace model::gate {
namespace {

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

}  // namespace

std::vector<Step> steps_of(const std::vector<Measurement>& side, Hours hours, const HostFilter& is_wanted) {
  std::vector<Step> steps;
  for (const auto& one : side) {
    if (one.steps.contains(hours) && (!is_wanted || is_wanted(*one.host))) steps.push_back(one.steps.at(hours));
  }
  return steps;
}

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

}  // namespace model::gate
