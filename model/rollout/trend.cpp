#include "model/rollout/trend.hpp"

#include <cmath>

namespace model::gate {
namespace {

constexpr int most_points = 60;

}  // namespace

Trend trend_of(const Strata& strata, const HostFilter& is_wanted, const Pace& pace) {
  BinRange all{pace.grid.size(), 0};
  for (const auto& stratum : strata) {
    for (const auto& [host, course] : stratum.courses) {
      const auto known = course.extent();
      if (known.size() > 0) all = {std::min(all.from, known.from), std::max(all.to, known.to)};
    }
  }
  const int length = all.size() / most_points + 1;
  Trend trend{length * pace.grid.bin};
  for (int from = all.from; from < all.to; from += length) {
    std::vector<Step> steps;
    for (const auto& stratum : strata) {
      for (const auto& one : stratum.patched) {
        const auto net = stratum.net_of(one);
        if (!net || !is_wanted(*one.host)) continue;
        if (const auto cost = stratum.courses.at(one.host).median_in({from, from + length}))
          steps.push_back({*cost - stratum.shared.value(), net->scale});
      }
    }
    if (!steps.empty()) trend.changes[pace.grid.start_of(from)] = std::expm1(huber_mean(steps));
  }
  return trend;
}

}  // namespace model::gate
