#include "model/rollout/matching.hpp"

#include <algorithm>

#include "base/quantile.hpp"
#include "model/comparison/confounders.hpp"
#include "model/rollout/step.hpp"

namespace model {
namespace {

struct Member {
  const FleetHost* host = nullptr;
  const BlockCosts* by_day = nullptr;
  std::set<int> patch_days;
  double scale = 0;

  [[nodiscard]] Match measure(const StepWindow& window) const {
    const auto omitted = [](Omission why) { return Match{.omission = why}; };
    const auto lack = lack_of_work_in(host->costs.mean_of(window.first, window.day),
                                      host->costs.mean_of(window.settled, window.end), false);
    if (lack && lack->is<cause::NearlyIdle>()) return omitted(Omission::nearly_idle);
    if (lack) return omitted(lack->is<cause::LoadStopped>() ? Omission::load_stopped : Omission::load_started);
    if (const auto step = step_in(*by_day, window, StepWindow::fewest_days)) return {HostStep{*step, scale}};
    const bool has_before = median_cost(*by_day, window.first, window.day, StepWindow::fewest_days).has_value();
    return omitted(has_before ? Omission::no_data_after : Omission::no_data_before);
  }
};

// The controls over one window.
struct Controls {
  std::vector<HostStep> steps;
  std::optional<double> shared;  // nothing where they are too few
  bool are_of_other_waves = false;
};

class Matcher {
 public:
  Matcher(const std::vector<const FleetHost*>& hosts, Series series, const CompareSettings& settings)
      : settings_{settings} {
    std::vector<int> days;
    for (const auto* host : hosts) {
      if (host->patch) days.push_back(day_of(*host->patched_at(), settings));
    }
    for (const auto* host : hosts) {
      const auto signal = host->costs.signals.find(series);
      if (signal == host->costs.signals.end()) continue;
      // A control's scale is learnt away from the rollout too, or the very step that it is to show would enlarge it.
      auto avoided = host->patch_days(settings);
      if (!host->patch && !days.empty()) avoided.insert(base::median(days));
      const auto& by_day = signal->second.by_day;
      members_.push_back({host, &by_day, host->patch_days(settings), scale_of_steps(by_day, avoided, settings)});
    }
  }

  Matches run(int last_day) {
    for (const auto& member : members_) {
      if (member.host->patch) matches_.by_host[member.host] = match_patched(member, last_day);
    }
    if (used_.empty()) {
      if (!controls_.empty()) match_controls(controls_.rbegin()->first);  // which says why they were too few
      return std::move(matches_);
    }

    // The window with the usual number of controls stands for all of them.
    std::ranges::sort(used_, {}, [&](const StepWindow& one) { return std::pair{controls_.at(one).steps.size(), one}; });
    const auto usual = used_[used_.size() / 2];
    const auto& controls = controls_.at(usual);
    for (const auto& step : controls.steps)
      matches_.usual_controls.push_back({step.value - *controls.shared, step.scale});
    used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
    match_controls(usual);
    return std::move(matches_);
  }

 private:
  void match_controls(const StepWindow& usual) {
    for (const auto& member : members_) {
      if (!member.host->patch) matches_.by_host[member.host] = match_control(member, usual);
    }
  }

  Match match_patched(const Member& member, int last_day) {
    const auto& host = *member.host;
    auto window =
        StepWindow::around(day_of(*host.patched_at(), settings_), host.other_patch_days(settings_), settings_);
    const int shortest_end = window.settled + StepWindow::fewest_days;
    if (window.end < shortest_end && host.was_rolled_back()) return {.omission = Omission::rolled_back};
    if (last_day + 1 < shortest_end) return {.omission = Omission::too_soon};
    window.first = std::max(window.first, member.by_day->begin()->first);
    window.end = std::min(window.end, host.costs.means.rbegin()->first + 1);

    auto alone = member.measure(window);
    if (!alone.step) return alone;
    // Once the next wave has taken the controls, only the days until then can be compared.
    for (; window.end >= shortest_end; --window.end) {
      const auto& controls = controls_over(window);
      auto match = controls.shared ? member.measure(window) : Match{};
      if (!match.step) continue;
      match.shared = controls.shared;
      used_.push_back(window);
      matches_.has_controls_of_other_waves = matches_.has_controls_of_other_waves || controls.are_of_other_waves;
      return match;
    }
    alone.omission = Omission::no_controls;
    return alone;
  }

  [[nodiscard]] Match match_control(const Member& member, const StepWindow& usual) const {
    const auto over = [&](const StepWindow& window) {
      auto match =
          window.is_clear_of(member.patch_days) ? member.measure(window) : Match{.omission = Omission::other_patch};
      match.shared = controls_.at(window).shared;
      return match;
    };
    auto match = over(usual);
    if (match.step) return match;
    const auto other =
        std::ranges::find_if(used_, [&](const StepWindow& window) { return over(window).step.has_value(); });
    return other == used_.end() ? match : over(*other);
  }

  const Controls& controls_over(const StepWindow& window) {
    const auto [known, is_new] = controls_.try_emplace(window);
    auto& controls = known->second;
    if (!is_new) return controls;
    for (const auto& member : members_) {
      const auto step = window.is_clear_of(member.patch_days) ? member.measure(window).step : std::nullopt;
      if (step) controls.steps.push_back(*step);
      controls.are_of_other_waves = controls.are_of_other_waves || (step && member.host->patch);
    }
    if (controls.steps.size() >= Fleet::fewest_hosts) controls.shared = huber_mean(controls.steps);
    return controls;
  }

  const CompareSettings& settings_;
  std::vector<Member> members_;
  std::map<StepWindow, Controls> controls_;
  std::vector<StepWindow> used_;  // by the patched hosts
  Matches matches_;
};

}  // namespace

std::optional<HostStep> Match::difference_in_differences() const {
  return step && shared ? std::optional{HostStep{step->value - *shared, step->scale}} : std::nullopt;
}

Matches match_hosts(const std::vector<const FleetHost*>& hosts, Series series, int last_day,
                    const CompareSettings& settings) {
  return Matcher{hosts, series, settings}.run(last_day);
}

}  // namespace model
