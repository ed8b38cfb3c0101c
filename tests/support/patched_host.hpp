#pragma once

#include <cmath>
#include <functional>
#include <numbers>

#include "model/comparison/report.hpp"
#include "support/random.hpp"
#include "support/time.hpp"

inline constexpr double hour = 3600;
inline constexpr double day = 86400;
inline const model::CompareSettings usual_windows{base::Seconds{7 * day}, base::Seconds{day}, base::Seconds{14 * day},
                                                  0.06};

// A database with a daily rhythm, patched at date 0. Its cost for each transaction falls as the load rises.
struct PatchedHost {
  double cost = 1;     // after the patch, at equal load
  double traffic = 1;  // after the patch
  double from = -7 * day;
  double until = 15 * day;
  double step = 1800;
  double swing = 0.6;
  int seed = 1;
  std::vector<base::Date> patches{on(0)};
  std::function<void(model::Interval&, bool is_after)> alter = [](model::Interval& /*interval*/, bool /*is_after*/) {};

  [[nodiscard]] model::Intervals intervals() const {
    using enum model::Series;
    Random random{seed};
    model::Intervals all;
    for (int index = 0; from + index * step < until; ++index) {
      const double time = from + index * step;
      const bool is_after = time >= 0;
      const double load = (1 + swing * std::sin(2 * std::numbers::pi * time / day)) * (is_after ? traffic : 1);
      const double work = (1 + 9 * std::pow(load, 0.8)) * (is_after ? cost : 1) * random.between(0.95, 1.05);
      auto& interval = all.emplace_back(on(time), base::Seconds{step});
      interval.set(system, work);
      interval.set(cpu, 3 * work);
      interval.set(tps, 1000 * load);
      alter(interval, is_after);
    }
    return all;
  }

  [[nodiscard]] model::Comparison compare() const {
    return model::compare(intervals(), model::windows_around(on(0), patches, usual_windows), on(until), usual_windows);
  }

  [[nodiscard]] model::Report report(std::vector<std::string> changes = {"kernel 6.1.0-58 to 6.1.0-59"}) const {
    return {{.windows = model::windows_around(on(0), patches, usual_windows),
             .changes = std::move(changes),
             .intervals = intervals(),
             .latest = on(until)},
            usual_windows};
  }

  [[nodiscard]] model::Change change(const model::SeriesKey& series) const {
    return compare().signal(series).change.value();
  }

  [[nodiscard]] std::vector<std::string> confounders() const {
    std::vector<std::string> names;
    for (const auto& one : compare().confounders) names.emplace_back(one.name());
    return names;
  }
};
