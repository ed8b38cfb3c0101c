#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "model/comparison/windows.hpp"

namespace evidence {

// The times that are kept, cut into bins. Each span's bins are counted from its own start.
struct BinGrid {
  std::vector<model::Span> spans;
  base::Seconds bin{};

  // When the bin starts that holds this date.
  [[nodiscard]] std::optional<base::Date> bin_of(base::Date date) const;
  [[nodiscard]] base::Date end_of_span(base::Date date) const;
};

// One series' rows in one bin.
struct Stretch {
  base::Date bin;
  base::Date start;
  base::Seconds length;  // that the rows stand for, which is more than a bin where they are far apart
  double value = 0;
};

// A figure that was worked out as a difference, such as 100 less idle time, may fall just below zero. Nothing for one
// that is further below, or is no number.
inline std::optional<double> as_measured(double value) {
  constexpr double rounding = 1;
  return value > -rounding && std::isfinite(value) ? std::optional{std::max(value, 0.0)} : std::nullopt;
}

// What is kept of one series' values. They may come in any order.
class Samples {
 public:
  void add(base::Date bin, base::Date date, double value);

  [[nodiscard]] std::vector<Stretch> means() const;
  // Of a counter, each second. Nothing where it was reset, or after a gap.
  [[nodiscard]] std::vector<Stretch> rates() const;

  // Of values that each count the work since the row before, each second.
  [[nodiscard]] std::vector<Stretch> counts_as_rates() const;
  // For each bin, how far apart the rows are there, and their mean.
  [[nodiscard]] std::vector<std::pair<base::Seconds, double>> periods() const;

  [[nodiscard]] bool empty() const { return bins_.empty(); }
  [[nodiscard]] double mean() const;

  // Whether it could be a counter, whether it rises as one does, and for how long.
  [[nodiscard]] bool rarely_falls() const;
  [[nodiscard]] bool keeps_rising() const;
  [[nodiscard]] base::Seconds span() const;

  // Of the whole file, and not of the bins alone.
  std::optional<std::string> problem;  // its first bad cell, which matters only if the series is used
  bool has_unit = false;
  double highest = 0;
  std::size_t highest_line = 0;

 private:
  struct Bin {
    base::Date start;
    base::Date first;
    base::Date last;
    double last_value = 0;
    double sum = 0;
    double count = 0;
  };

  // From each bin to the next. A counter falls only by a reset, unless it is a sum of several.
  struct Steps {
    std::size_t rises = 0;
    std::size_t declines = 0;
    std::size_t resets = 0;
  };

  [[nodiscard]] std::vector<base::Seconds> row_periods() const;
  [[nodiscard]] base::Seconds step_in(std::size_t index) const;
  [[nodiscard]] Steps steps() const;

  std::deque<Bin> bins_;  // in order
};

}  // namespace evidence
