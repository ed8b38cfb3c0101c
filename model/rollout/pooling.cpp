#include "model/rollout/pooling.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/quantile.hpp"
#include "model/comparison/student.hpp"

namespace model {
namespace {

constexpr double huber_threshold = 0.5;  // in scales; a step this near the mean has its full weight
constexpr double precision = 1e-5;
constexpr int most_iterations = 100;
constexpr int resamples = 1000;
constexpr double coverage = 0.95;
constexpr double normal_reach = 1.96;
constexpr double fewest_degrees_of_freedom = 1.5;
// No number of hosts can show what every reboot does alike, whatever its kernel. This margin for it is our judgement.
constexpr double any_reboot = 0.01;

// Each deviation is in units of its host's scale. They are widened, because the mean was fitted to them.
void add_deviations(std::vector<double>& deviations, const std::vector<HostStep>& steps, double mean) {
  const auto count = static_cast<double>(steps.size());
  for (const auto& step : steps)
    deviations.push_back((step.value - mean) / step.scale * std::sqrt(count / (count - 1)));
}

// This is Kish's effective sample size. Where a few steady hosts carry the weight, only they count.
double effective_count(const std::vector<HostStep>& steps) {
  double sum = 0;
  double squares = 0;
  for (const auto& step : steps) {
    sum += 1 / step.scale;
    squares += 1 / (step.scale * step.scale);
  }
  return sum * sum / squares;
}

// A residual bootstrap: each host gets a random deviation with a random sign, multiplied by its own scale.
double bootstrap_margin(const std::vector<Stratum>& strata, const std::vector<double>& of_patched,
                        const std::vector<double>& of_controls) {
  std::mt19937 random{static_cast<std::mt19937::result_type>(of_controls.size())};
  const auto add_resampled = [&](std::vector<HostStep>& resampled, const std::vector<HostStep>& like,
                                 const std::vector<double>& deviations, double offset) {
    for (const auto& step : like) {
      const auto pick = random() % (2 * deviations.size());
      resampled.push_back({offset + (pick % 2 == 0 ? 1 : -1) * deviations[pick / 2] * step.scale, step.scale});
    }
  };
  std::vector<double> errors;
  for (int resample = 0; resample < resamples; ++resample) {
    std::vector<HostStep> patched;
    for (const auto& stratum : strata) {
      std::vector<HostStep> controls;
      add_resampled(controls, stratum.controls, of_controls, 0);
      add_resampled(patched, stratum.patched, of_patched, -huber_mean(controls));
    }
    errors.push_back(std::abs(huber_mean(patched)));
  }
  return base::quantile(std::move(errors), coverage);
}

}  // namespace

double huber_mean(const std::vector<HostStep>& steps) {
  std::vector<double> values(steps.size());
  std::ranges::transform(steps, values.begin(), &HostStep::value);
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

Change pooled_change(std::vector<Stratum> strata) {
  // The resamples must not depend on what the hosts are called.
  for (auto& stratum : strata) {
    for (auto* side : {&stratum.patched, &stratum.controls}) std::ranges::sort(*side, {}, &HostStep::value);
  }
  std::vector<HostStep> patched;
  for (const auto& stratum : strata) patched.insert(patched.end(), stratum.patched.begin(), stratum.patched.end());
  const double value = huber_mean(patched);
  std::vector<double> of_patched;
  add_deviations(of_patched, patched, value);
  auto of_all = of_patched;
  double degrees_of_freedom = effective_count(patched) - 1;
  for (const auto& stratum : strata) {
    add_deviations(of_all, stratum.controls, 0);
    degrees_of_freedom += effective_count(stratum.controls) - 1;
  }

  // A few patched hosts may agree by chance, and a patch may cost some of them more than others.
  const double bootstrapped =
      std::max(bootstrap_margin(strata, of_all, of_all), bootstrap_margin(strata, of_patched, of_all));
  const double for_few_hosts = student_t(std::max(degrees_of_freedom, fewest_degrees_of_freedom)) / normal_reach;
  const double margin = std::hypot(bootstrapped * for_few_hosts, any_reboot);
  return {std::expm1(value), std::expm1(value - margin), std::expm1(value + margin)};
}

}  // namespace model
