#include "probes/replicas/trials.hpp"

#include <numeric>

#include "base/quantile.hpp"
#include "probes/probe.hpp"

namespace probes {
namespace {

constexpr int pairs_for_a_loss = 5;
constexpr int losses_for_a_forecast = 16;

// After the other tree has run, the first passes would time the predictors' learning.
Seconds time_warm(const CallTree& tree) {
  constexpr std::size_t passes_to_warm_up = 3;
  constexpr std::size_t passes_timed = 14;
  timed(passes_to_warm_up, tree.run_all);
  return timed(passes_timed, tree.run_all);
}

}  // namespace

// They take turns, so that noise meets both alike.
double loss_between(MovableTrees& trees, const model::ThunksInUse& with, const model::ThunksInUse& without) {
  trees.move();
  std::vector<double> losses;
  losses.reserve(pairs_for_a_loss);
  for (int pair = 0; pair < pairs_for_a_loss; ++pair) {
    const auto shorter = time_warm(trees.with(without));
    losses.push_back(std::max(1 - shorter / time_warm(trees.with(with)), 0.0));
  }
  return base::median(std::move(losses));
}

// A median would leap between the losses with the core's other thread busy and idle.
model::Estimate mean_loss(const std::vector<double>& losses) {
  const auto count = static_cast<double>(losses.size());
  const double mean = std::reduce(losses.begin(), losses.end()) / count;
  double squares = 0;
  for (const double loss : losses) squares += (loss - mean) * (loss - mean);
  const double margin = 2 * std::sqrt(squares / (count - 1) / count);
  return {mean, std::max(mean - margin, 0.0), std::min(mean + margin, 1.0)};
}

model::ReplicaLosses time_all_thunks() {
  using enum model::ReturnThunk;
  MovableTrees trees;
  const auto loss_with = [&](const model::ThunksInUse& thunks) {
    std::vector<double> losses(losses_for_a_forecast);
    std::ranges::generate(losses, [&] { return loss_between(trees, thunks, {}); });
    return mean_loss(losses);
  };
  const auto by_jumps = loss_with({plain});
  return {{{its, by_jumps}, {plain, by_jumps}, {safe_ret, loss_with({safe_ret})}}, loss_with({.retpolines = true})};
}

}  // namespace probes
