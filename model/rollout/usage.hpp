#pragma once

#include <vector>

#include "model/comparison/windows.hpp"
#include "model/history/interval.hpp"

// Every host's data lie on one grid, so that hosts can be compared over the same hours.

namespace model::gate {

// It holds the bins from `from` up to but without `to`.
struct BinRange {
  int from = 0;
  int to = 0;

  [[nodiscard]] int size() const { return std::max(to - from, 0); }
  [[nodiscard]] BinRange first(int count) const { return {from, std::min(from + count, to)}; }
  [[nodiscard]] BinRange last(int count) const { return {std::max(to - count, from), to}; }
  [[nodiscard]] BinRange within(const BinRange& other) const {
    return {std::max(from, other.from), std::min(to, other.to)};
  }
  [[nodiscard]] bool covers(const BinRange& other) const { return from <= other.from && other.to <= to; }
};

struct Grid {
  Span span;
  Seconds bin{};

  [[nodiscard]] int size() const { return bins_in(span.length()); }
  [[nodiscard]] int bins_in(Seconds length) const;
  [[nodiscard]] Date start_of(int index) const { return span.from + index * bin; }
  // Returns the bins that lie wholly inside, so that none of them has a reboot in it.
  [[nodiscard]] BinRange inside(const Span& time) const;
};

// This holds one value for each bin, and NaN where none is known. Floats halve what a large fleet takes.
class Track {
 public:
  Track() = default;
  explicit Track(int size) : values_(static_cast<std::size_t>(size), std::numeric_limits<float>::quiet_NaN()) {}

  [[nodiscard]] int size() const { return static_cast<int>(values_.size()); }
  [[nodiscard]] bool has(int bin) const { return bin >= 0 && bin < size() && !std::isnan((*this)[bin]); }
  [[nodiscard]] double operator[](int bin) const { return values_[static_cast<std::size_t>(bin)]; }
  void set(int bin, double value) { values_[static_cast<std::size_t>(bin)] = static_cast<float>(value); }

  [[nodiscard]] std::vector<double> known_in(const BinRange& range) const;
  [[nodiscard]] int count_in(const BinRange& range) const;
  [[nodiscard]] std::optional<double> median_in(const BinRange& range) const;
  [[nodiscard]] std::optional<double> mean_in(const BinRange& range) const;
  // Returns the range from the first known bin to the last, which is empty if none is known.
  [[nodiscard]] BinRange extent() const;

 private:
  std::vector<float> values_;
};

// This is what one host used and did. A track is empty if the host has no such series.
struct Usage {
  Usage() = default;
  Usage(const Intervals& intervals, const Grid& grid);

  Track cpu;  // in percent of the host
  Track system;
  Track load;

  [[nodiscard]] const Track& of(Series series) const { return series == Series::cpu ? cpu : system; }
  // Returns all CPU time, or else system time.
  [[nodiscard]] const Track& widest() const { return cpu.size() > 0 ? cpu : system; }
};

}  // namespace model::gate
