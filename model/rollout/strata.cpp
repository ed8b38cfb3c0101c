#include "model/rollout/strata.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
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
  window.latest = pace.latest_of({window.after.from, since.to});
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
    if (fits) {
      return Window{before.size() > 0 ? before : BinRange{}, after, window.latest.within(stay),
                    std::min(window.watched_until, stay.to)};
    }
  }
  return std::nullopt;
}

using Windows = std::vector<std::pair<const PanelHost*, Window>>;

// The controls take the patched hosts' windows in turn, so that both sides have the same mix of hours.
Windows controls_for(Windows patched, const Panel& panel, const Pace& pace) {
  std::ranges::sort(patched, {}, [](const auto& one) { return one.second.after.from; });
  const auto count = patched.size();
  const auto tries = std::min<std::size_t>(count, most_windows_tried);
  Windows controls;
  double turn = 0;
  for (const auto& one : panel.hosts()) {
    // The golden ratio spreads any number of controls evenly over the windows.
    turn = std::fmod(turn + std::numbers::phi, 1);
    const auto first = static_cast<std::size_t>(turn * static_cast<double>(count));
    for (std::size_t attempt = 0; attempt < tries; ++attempt) {
      const auto window = as_control(one, patched[(first + attempt * count / tries) % count].second, pace);
      if (!window || one.host->usage.widest().count_in(window->after) == 0) continue;
      controls.emplace_back(&one, *window);
      break;
    }
  }
  return controls;
}

// Peers have no placebo windows. Their scale is how far they lie from one another, widened where they are few.
void set_scales_of_peers(Stratum& stratum) {
  std::vector<double> values;
  for (const auto& step : steps_of(stratum.controls)) values.push_back(step.value);
  const double middle = base::middle_of(values);
  const auto count = static_cast<double>(values.size());
  for (auto& value : values) value = std::abs(value - middle);
  const double scale =
      std::max(base::quantile(std::move(values), 0.7), least_scale_of_peers) * std::sqrt(count / (count - 2));
  for (auto* side : {&stratum.patched, &stratum.controls}) {
    for (auto& one : *side) {
      if (one.step) one.step->scale = scale;
    }
  }
}

Stratum stratum_of(const Windows& patched, const Windows& controls, const Panel& panel, Hours hours, const Pace& pace) {
  Stratum stratum{panel.recipe()};
  for (const auto& [one, window] : controls) stratum.controls.push_back(measure(*one, panel, window, hours, pace));
  if (steps_of(stratum.controls).size() < Fleet::fewest_hosts) return {};
  for (const auto& [one, window] : patched) {
    const double level_before = stratum.patched.emplace_back(measure(*one, panel, window, hours, pace)).level_before;
    if (hours != Hours::usual) continue;
    auto& course = stratum.courses[one->host] = Track{window.latest.to};
    for (int bin = pace.grid.inside(one->host->patch.value().span).from; bin < course.size(); ++bin)
      course.set(bin, one->cost[bin] - level_before);
  }
  panel.recipe().basis == Basis::peers ? set_scales_of_peers(stratum)
                                       : calibrate_scales(stratum.patched, stratum.controls);
  stratum.shared = huber_mean(steps_of(stratum.controls));
  return stratum;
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
  std::map<Hours, Strata> run() {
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
    Windows patched;
    for (const auto& one : panel.hosts()) {
      if (!is_wanted(one.host)) continue;
      if (recipe.has_load && has_controls_in(panel, *one.host)) with_counted_controls_.push_back(one.host);
      if (const auto window = window_of(*one.host, panel, pace_, now_)) patched.emplace_back(&one, *window);
    }
    const auto controls = controls_for(patched, panel, pace_);
    for (const auto hours : base::all_of<Hours>()) {
      auto stratum = stratum_of(patched, controls, panel, hours, pace_);
      if (!stratum.shared && hours == Hours::usual) return;
      if (stratum.shared) strata_[hours].push_back(std::move(stratum));
    }
    for (const auto& [one, window] : patched) waiting_.erase(one->host);
  }

  // Where the controls' own loads left their usual range, a comparison without the load would take traffic for a cost.
  void give_up_on_other_loads(const PanelRecipe& recipe) {
    Stratum stratum{recipe};
    for (const auto* host : std::exchange(with_counted_controls_, {})) {
      if (waiting_.erase(host) > 0) stratum.patched.push_back({.host = host, .omission = Omission::other_load});
    }
    if (!stratum.patched.empty()) strata_[Hours::usual].push_back(std::move(stratum));
  }

  const Hosts& hosts_;
  Series series_;
  const Candidate& candidate_;
  const Pace& pace_;
  int now_;
  std::map<HostLabels, Hosts> kinds_;
  std::set<const FleetHost*> waiting_;
  Hosts with_counted_controls_;
  std::map<Hours, Strata> strata_;
};

}  // namespace

std::optional<Step> Stratum::net_of(const Measurement& one) const {
  return shared && one.step ? std::optional{Step{one.step->value - *shared, one.step->scale}} : std::nullopt;
}

std::size_t compared_in(const Strata& strata) {
  std::size_t count = 0;
  for (const auto& stratum : strata) count += steps_of(stratum.patched).size();
  return count;
}

Series leading_signal(const StrataBySignal& strata) {
  const auto& all = strata.at(Series::cpu);
  const bool is_behind = compared_in(all) == 0 && compared_in(strata.at(Series::system)) > 0;
  return all.empty() || is_behind ? Series::system : Series::cpu;
}

Looks looks_at(const Hosts& hosts, const Candidate& candidate, const Pace& pace, int now) {
  Looks looks;
  for (const auto series : {Series::system, Series::cpu}) {
    auto strata = Matcher{hosts, series, candidate, pace, now}.run();
    for (const auto hours : base::all_of<Hours>()) looks[hours][series] = std::move(strata[hours]);
  }
  return looks;
}

}  // namespace model::gate
