#pragma once

#include <functional>
#include <map>

#include "model/comparison/windows.hpp"
#include "model/history/interval.hpp"

namespace model {

// A cost for each block, such as a day, by the block's number. It is a logarithm, so a difference is a ratio.
using BlockCosts = std::map<int, double>;

// The median of those from `first` up to but without `end`. Nothing if fewer than `fewest` are known.
std::optional<double> median_cost(const BlockCosts& by_block, int first, int end, std::size_t fewest = 1);

// A cost over time, with what the load explains taken off. Only its differences mean anything.
class Timeline {
 public:
  using ValueOf = std::function<std::optional<double>(const Interval& bin)>;

  // The bins must be in order. Block 0 starts at `origin`. Without a `load`, the cost is taken as it is.
  Timeline(const Intervals& bins, const ValueOf& value_of, std::optional<Series> load, Date origin, Seconds block);

  // Leaves out the blocks that have too little data.
  [[nodiscard]] BlockCosts block_costs() const;

  // The change from the last `length` of data before the gap to the first `length` after it.
  [[nodiscard]] std::optional<double> step_over(const Span& gap, Seconds length) const;

 private:
  struct Sample {
    Date start;
    Seconds length;
    int block = 0;
    double cost = 0;
  };

  void take_off_curve(const std::vector<double>& loads);
  [[nodiscard]] BlockCosts medians(Seconds least_data) const;

  std::vector<Sample> samples_;
  Seconds block_;
};

}  // namespace model
