#include "model/rollout/effect.hpp"

#include <cmath>

#include "base/quantile.hpp"

namespace model::gate {
namespace {

// We judge that cold caches may add this share just after a reboot.
constexpr double cold_cost = 0.3;
// A cost that is seen to fade is taken to go on fading, with a time constant of up to so many of the usual ones.
constexpr double slowest_fade = 3;
constexpr double errors_of_a_fade = 1.5;

// This learns how much of an effect is still fading away, from how it fell between the halves of its hours.
class Fading {
 public:
  explicit Fading(const Pace& pace) : pace_{pace} {}

  void add(const Stratum& stratum, const std::vector<const Measurement*>& patched) {
    std::vector<Step> controls;
    for (const auto& one : stratum.controls) {
      if (one.step) controls.push_back({one.fade, one.step->scale});
    }
    const double shared = huber_mean(controls);
    for (const auto& one : controls) deviations_.push_back(std::abs(one.value - shared));
    for (const auto* one : patched) {
      ++patched_;
      if (one->window.after.from - pace_.grid.inside(one->host->patch->span).from >= pace_.settle) continue;
      fades_.push_back({one->fade - shared, one->step.value().scale});
      lengths_.push_back(one->window.after.size());
    }
  }

  [[nodiscard]] double part() const {
    if (fades_.empty() || pace_.cold_fades_in <= Seconds{}) return 0;
    const auto count = static_cast<double>(fades_.size());
    const double error =
        base::quantile(deviations_, 0.68) * std::sqrt(1 / count + 1 / static_cast<double>(deviations_.size()));
    const double fade = std::max(huber_mean(fades_) - errors_of_a_fade * error, 0.0);
    // This is the mean of an exponential decay that falls so far from one half to the next.
    const auto half = base::median(lengths_) * pace_.grid.bin / 2;
    return fade * (0.5 + 1 / std::expm1(half / (slowest_fade * pace_.cold_fades_in))) * count / patched_;
  }

 private:
  const Pace& pace_;
  std::vector<Step> fades_;  // of the patched hosts that are still settling
  std::vector<int> lengths_;
  std::vector<double> deviations_;  // of the controls
  double patched_ = 0;
};

}  // namespace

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
  Fading fading{pace};
  for (const auto& stratum : strata) {
    Sides sides{.controls = steps_of(stratum.controls, selection.controls)};
    if (sides.controls.size() < Fleet::fewest_hosts) sides.controls = steps_of(stratum.controls);
    if (sides.controls.size() < Fleet::fewest_hosts) continue;
    const double of_controls = huber_mean(sides.controls);
    std::vector<const Measurement*> chosen;
    for (const auto& one : stratum.patched) {
      if (!one.step || (selection.patched && !selection.patched(*one.host))) continue;
      chosen.push_back(&one);
      const double scale = sides.patched.emplace_back(*one.step).scale;
      if (stratum.recipe.basis == Basis::own_past) shared.push_back({one.shared + of_controls, scale});
      colds.push_back({cold_allowance(one, pace), scale});
    }
    if (!chosen.empty()) fading.add(stratum, chosen);
    all.push_back(std::move(sides));
  }
  const auto found = pooled(all, selection.fewest);
  if (!found) return std::nullopt;
  return Effect{*found, shared.empty() ? std::nullopt : std::optional{huber_mean(shared)},
                std::max(huber_mean(colds), fading.part())};
}

}  // namespace model::gate
