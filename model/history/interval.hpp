#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/history/means.hpp"
#include "model/history/series.hpp"
#include "model/kernel_time/kernel_profile.hpp"
#include "model/prices/timings.hpp"
#include "model/time.hpp"

namespace model {

inline constexpr double least_tps = 5;  // less is monitoring and autovacuum, not what keeps a host busy

// The means over a stretch of time.
class Interval : public Means<Series> {
 public:
  Interval(Date from, Seconds lasting) : start{from}, length{lasting} {}

  using Means::operator[];
  using Means::set;
  [[nodiscard]] std::optional<double> operator[](const SeriesKey& key) const;
  void set(const SeriesKey& key, std::optional<double> value);

  [[nodiscard]] Date end() const { return start + length; }

  Date start;
  Seconds length;
  std::map<std::string, Means<SourceSeries>> sources;
  // Each probe's quiet cost in seconds, where it is known. A map would take twice the memory.
  std::vector<std::pair<std::string, double>> probes;
  // Few intervals have one. It ends with this interval, and mostly spans earlier ones too. A blend leaves it out.
  KeptProfile profile;
};
using Intervals = std::vector<Interval>;

// Several intervals as one. Each value counts by its time.
class Blend {
 public:
  void add(const Interval& interval);
  [[nodiscard]] Interval result() const;

 private:
  Date start_ = Date::max();
  Date end_ = Date::min();
  Seconds length_{};
  MeanSums<Series> host_;
  std::map<std::string, MeanSums<SourceSeries>> sources_;
  std::map<std::string, std::pair<double, double>> probes_;  // the weighted sum, and the weights
};

// Blends the intervals that start in the same slot of a grid. They may come in any order.
class Bins {
 public:
  Bins(Date origin, Seconds length) : origin_{origin}, length_{length} {}

  void add(const Interval& interval);
  [[nodiscard]] Intervals result() const;

 private:
  Date origin_;
  Seconds length_;
  std::map<double, Blend> bins_;
};

Interval blend_of(const Intervals& intervals);

// Adds the name of each probe that has a cost in the interval.
void add_probe_names(probe::Names& names, const Interval& interval);

// A probe's cost is compared in cycles where it can be, so that turbo or another frequency does not pass for a change.
std::optional<double> value_in(const Interval& interval, const SeriesKey& series, bool in_cycles);

}  // namespace model
