#include "model/rollout/pooling.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/binomial.hpp>
#include <cmath>

#include "base/quantile.hpp"
#include "model/rollout/fleet.hpp"

namespace model::gate {
namespace {

constexpr double huber_threshold = 1;    // in scales; a step this near the mean has its full weight
constexpr double dominant_weight = 1.5;  // as a multiple of the mean weight
constexpr double precision = 1e-5;
constexpr int most_iterations = 100;
// The scales come from each host's past, which is worth so many hosts when it is asked how far hosts scatter now.
constexpr double prior_hosts = 6;
constexpr double least_dispersion = 0.7;
// No number of hosts can show what every reboot does alike, whatever its kernel. This error for it is our judgement.
constexpr double any_reboot = 0.004;
// Real servers leap far more often than a normal distribution allows, so their steps are taken to follow Student's.
constexpr double tail_degrees_of_freedom = 3;
constexpr double student_width = 0.8;                // in scales, so that it too has 70% of the steps within one scale
constexpr std::size_t most_hosts_in_a_mixture = 40;  // the steadiest, which say enough
constexpr int means_tried = 142;                     // from 1% to 1,000%

double weight_of(const std::vector<Step>& steps) {
  double sum = 0;
  for (const auto& step : steps) sum += 1 / (step.scale * step.scale);
  return sum;
}

// Each deviation is in units of its host's scale. They are widened, because the mean was fitted to them.
void add_deviations(std::vector<double>& deviations, const std::vector<Step>& steps, double mean) {
  const double whole = weight_of(steps);
  for (const auto& step : steps) {
    const double leverage = std::min(1 / (step.scale * step.scale * whole), 0.75);
    deviations.push_back(std::abs(step.value - mean) / step.scale / std::sqrt(1 - leverage));
  }
}

// Returns how many times further the hosts scatter than their scales say. Where they are few, it stays near `prior`.
double dispersion_of(const std::vector<double>& deviations, double prior) {
  const auto count = static_cast<double>(deviations.size());
  const double seen = base::quantile(deviations, 0.68);
  return std::max(std::sqrt((count * seen * seen + prior_hosts * prior * prior) / (count + prior_hosts)),
                  least_dispersion);
}

// Among noisy hosts one steady host has most of the weight, and it too may leap for a reason of its own.
double mean_without_strongest(std::vector<Step> steps, double mean) {
  const auto pull = [&](const Step& step) {
    return std::clamp((step.value - mean) / step.scale, -huber_threshold, huber_threshold) / step.scale;
  };
  const auto strongest = std::ranges::max_element(steps, {}, pull);
  const double share_of_weight = weight_of({*strongest}) / weight_of(steps);
  if (share_of_weight < dominant_weight / static_cast<double>(steps.size())) return mean;
  steps.erase(strongest);
  return std::min(huber_mean(steps), mean);
}

double log_density(double deviation) {
  const double nu = tail_degrees_of_freedom;
  return -(nu + 1) / 2 * std::log1p(deviation * deviation / nu);
}

// Any half of the hosts is as likely to be the one that pays. The sum over all halves is an elementary symmetric
// polynomial of the hosts' likelihood ratios.
double log_likelihood_of_half(const std::vector<Step>& steps, double mean) {
  const auto paying = (steps.size() + 1) / 2;
  const double cost = std::log1p(mean * static_cast<double>(steps.size()) / static_cast<double>(paying));
  std::vector<double> sums(paying + 1);
  sums.front() = 1;
  double spared = 0;
  for (const auto& [value, scale] : steps) {
    spared += log_density(value / scale);
    const double ratio = std::exp(log_density((value - cost) / scale) - log_density(value / scale));
    for (auto count = paying; count > 0; --count) sums[count] += ratio * sums[count - 1];
  }
  const auto halves =
      boost::math::binomial_coefficient<double>(static_cast<unsigned>(steps.size()), static_cast<unsigned>(paying));
  return spared + std::log(sums.back() / halves);
}

}  // namespace

double huber_mean(const std::vector<Step>& steps) {
  std::vector<double> values(steps.size());
  std::ranges::transform(steps, values.begin(), &Step::value);
  double mean = base::middle_of(std::move(values));
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    double pull = 0;
    double weights = 0;
    for (const auto& [value, scale] : steps) {
      const double weight = 1 / (scale * std::max(huber_threshold * scale, std::abs(value - mean)));
      pull += weight * (value - mean);
      weights += weight;
    }
    mean += pull / weights;
    if (std::abs(pull / weights) < precision) break;
  }
  return mean;
}

double Pooled::margin(double chance) const {
  return error * boost::math::quantile(boost::math::students_t{degrees_of_freedom}, 1 - chance);
}

// This is a likelihood ratio test of a mixture, against a cost that all hosts pay alike.
double Pooled::highest_mean_if_uneven(double least_likelihood_ratio) const {
  auto steps = net;
  std::ranges::stable_sort(steps, {}, &Step::scale);
  steps.resize(std::min(steps.size(), most_hosts_in_a_mixture));
  if (steps.size() < 2) return -HUGE_VAL;
  double best = 0;
  for (auto& step : steps) {
    step.scale = std::hypot(step.scale, controls_error) * student_width;
    best += log_density((step.value - value) / step.scale);
  }
  double highest = -HUGE_VAL;
  for (int index = 0; index < means_tried; ++index) {
    const double mean = 0.01 * std::pow(1.05, index);
    if (log_likelihood_of_half(steps, mean) - best > std::log(least_likelihood_ratio)) highest = std::log1p(mean);
  }
  return highest;
}

std::optional<Pooled> pooled(const std::vector<Sides>& strata, std::size_t fewest) {
  Pooled all;
  std::vector<double> deviations;
  double controls_variance = 0;
  for (const auto& [patched, controls] : strata) {
    if (patched.empty() || controls.size() < Fleet::fewest_hosts) continue;
    const double shared = huber_mean(controls);
    for (const auto& step : patched) all.net.push_back({step.value - shared, step.scale});
    add_deviations(deviations, controls, shared);
    controls_variance += std::pow(weight_of(patched), 2) / weight_of(controls);
  }
  if (all.net.size() < std::max<std::size_t>(fewest, 1)) return std::nullopt;
  all.value = huber_mean(all.net);
  all.lower_value = all.net.size() < Fleet::fewest_hosts ? all.value : mean_without_strongest(all.net, all.value);

  // A patch may cost some hosts more than others, so the patched hosts may scatter further than the controls.
  std::vector<double> of_patched;
  add_deviations(of_patched, all.net, all.value);
  deviations.insert(deviations.end(), of_patched.begin(), of_patched.end());
  const double dispersion = dispersion_of(deviations, 1);
  const double weight = weight_of(all.net);
  all.controls_error = dispersion * std::sqrt(controls_variance) / weight;
  all.error = std::hypot(std::max(dispersion, dispersion_of(of_patched, dispersion)) / std::sqrt(weight),
                         all.controls_error, any_reboot);
  all.degrees_of_freedom = static_cast<double>(deviations.size()) - 2 + prior_hosts;
  return all;
}

}  // namespace model::gate
