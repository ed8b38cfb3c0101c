#include "model/rollout/strata.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/quantile.hpp"

namespace model::gate {
namespace {

constexpr double least_scale_of_peers = 0.03;
constexpr int most_windows_tried = 16;

BinRange since_patch(const FleetHost& host, const Pace& pace, int now) {
  return pace.grid.inside(host.patch.value().span).within({0, now});
}

// The comparison ends where later waves have taken most of the controls.
std::optional<Window> window_of(const FleetHost& host, const Panel& panel, const Pace& pace, int now) {
  auto since = since_patch(host, pace, now);
  Window window{.watched_until = since.to};
  int at_first = 0;
  for (int bin = since.from; bin < since.first(pace.day).to; ++bin)
    at_first = std::max(at_first, panel.controls_in(bin));
  while (since.size() > 0 && (!panel.hours().has(since.to - 1) || 4 * panel.controls_in(since.to - 1) < at_first))
    --since.to;
  window.after = pace.settled_part_of(since);
  if (panel.recipe().basis == Basis::own_past)
    window.before = pace.grid.inside(host.patch.value().baseline.value()).last(pace.before);
  return window.after.size() < Pace::fewest_bins ? std::nullopt : std::optional{window};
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
  std::ranges::transform(stratum.patched, std::back_inserter(windows), &Measurement::window);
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

// This gives each patched host the best comparison that it can have.
class Matcher {
 public:
  Matcher(const Hosts& hosts, Series series, const Candidate& candidate, const Pace& pace, int now)
      : hosts_{hosts}, series_{series}, candidate_{candidate}, pace_{pace}, now_{now} {
    for (const auto* host : hosts) {
      kinds_[host->kind()].push_back(host);
      if (host->patch && host->usage.of(series).size() > 0 &&
          pace.settled_part_of(since_patch(*host, pace, now)).size() >= Pace::fewest_bins) {
        waiting_.insert(host);
      }
    }
  }

  // Controls of any kind can show what the hours did, but only those of a host's own kind can stand in for its past.
  Strata run() {
    for (const auto basis : {Basis::own_past, Basis::peers}) {
      for (const bool has_load : {true, false}) {
        for (const auto& [kind, members] : kinds_) try_with(members, {series_, basis, has_load});
        if (kinds_.size() > 1 && basis == Basis::own_past) try_with(hosts_, {series_, basis, has_load});
        give_up_on_other_loads({series_, basis, has_load});
      }
    }
    return std::move(strata_);
  }

 private:
  [[nodiscard]] bool may_take(const FleetHost& host, Basis basis) const {
    if (!waiting_.contains(&host)) return false;
    const auto& baseline = host.patch.value().baseline;
    return basis == Basis::peers ||
           (baseline && host.usage.widest().count_in(pace_.grid.inside(*baseline)) >= pace_.day);
  }

  [[nodiscard]] bool has_controls_in(const Panel& panel, const FleetHost& host) const {
    const auto hours = pace_.settled_part_of(since_patch(host, pace_, now_));
    std::size_t count = 0;
    for (const auto& one : panel.hosts()) {
      const auto window = as_control(one, {.after = hours}, pace_);
      if (window && one.host->usage.widest().count_in(window->after) > 0 && ++count == Fleet::fewest_hosts) return true;
    }
    return false;
  }

  void try_with(const Hosts& members, const PanelRecipe& recipe) {
    const auto is_wanted = [&](const FleetHost* host) { return may_take(*host, recipe.basis); };
    if (members.size() <= Fleet::fewest_hosts || std::ranges::none_of(members, is_wanted)) return;
    const Panel panel{members, recipe, candidate_, pace_};
    Stratum stratum{recipe};
    for (const auto& one : panel.hosts()) {
      if (!is_wanted(one.host)) continue;
      if (recipe.has_load && has_controls_in(panel, *one.host)) with_counted_controls_.push_back(one.host);
      const auto window = window_of(*one.host, panel, pace_, now_);
      if (!window) continue;
      const double level_before = stratum.patched.emplace_back(measure(one, panel, *window, pace_)).level_before;
      auto& course = stratum.courses[one.host] = Track{window->after.to};
      for (int bin = since_patch(*one.host, pace_, now_).from; bin < window->after.to; ++bin)
        course.set(bin, one.cost[bin] - level_before);
    }
    add_controls(stratum, panel, pace_);
    for (const auto hours : {Hours::all, Hours::latest, Hours::busiest}) {
      recipe.basis == Basis::peers ? set_scales_of_peers(stratum, hours)
                                   : calibrate_scales(stratum.patched, stratum.controls, hours);
    }
    const auto steps = steps_of(stratum.controls, Hours::all);
    if (steps.size() < Fleet::fewest_hosts) return;
    stratum.shared = huber_mean(steps);
    for (const auto& one : stratum.patched) waiting_.erase(one.host);
    strata_.push_back(std::move(stratum));
  }

  // Where the controls' own loads left their usual range, a comparison without the load would take traffic for a cost.
  void give_up_on_other_loads(const PanelRecipe& recipe) {
    Stratum stratum{recipe};
    for (const auto* host : std::exchange(with_counted_controls_, {})) {
      if (waiting_.erase(host) > 0) stratum.patched.push_back({.host = host, .omission = Omission::other_load});
    }
    if (!stratum.patched.empty()) strata_.push_back(std::move(stratum));
  }

  const Hosts& hosts_;
  Series series_;
  const Candidate& candidate_;
  const Pace& pace_;
  int now_;
  std::map<HostLabels, Hosts> kinds_;
  std::set<const FleetHost*> waiting_;
  Hosts with_counted_controls_;
  Strata strata_;
};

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
  return Matcher{hosts, series, candidate, pace, now}.run();
}

}  // namespace model::gate
