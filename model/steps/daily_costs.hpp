#pragma once

#include "model/comparison/timeline.hpp"

// A "day" here is one block of the settings, which is shorter where the windows are. Days are counted from 1970 in UTC,
// so that every host has the same ones.

namespace model {

int day_of(Date date, const CompareSettings& settings);
Date start_of_day(int day, const CompareSettings& settings);
// An hour, or less for short windows. A day's median needs no finer data.
Seconds daily_bin(const CompareSettings& settings);

// What one host's work cost at equal load, day by day.
struct DailyCosts {
  DailyCosts() = default;
  // The intervals' load must be in tps.
  DailyCosts(const Intervals& intervals, const Span& span, const CompareSettings& settings);

  // One bin as it was measured. Without a count of work, its load is the user time.
  struct Hour {
    Date start;
    double load = 0;  // both are logarithms
    double cost = 0;
  };
  struct OfSignal {
    BlockCosts by_day;
    std::vector<Hour> hours;
  };
  std::map<Series, OfSignal> signals;  // system time and all CPU time, where they are known
  std::optional<Series> load;          // the transactions, or else user time
  std::map<int, Interval> means;

  // Of the days from `first` up to but without `end`.
  [[nodiscard]] Interval mean_of(int first, int end) const;
};

}  // namespace model
