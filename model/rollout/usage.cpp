#include "model/rollout/usage.hpp"

#include <numeric>

#include "base/quantile.hpp"

namespace model::gate {
namespace {

// A row's date may be a moment off the edge of its bin.
constexpr double slack = 1e-3;

Track track_of(const Intervals& intervals, Series series, const Grid& grid) {
  Track track;
  for (const auto& interval : intervals) {
    const auto value = interval[series];
    if (!value || !grid.span.contains(interval.start)) continue;
    if (track.size() == 0) track = Track{grid.size()};
    const auto first = static_cast<int>((interval.start - grid.span.from) / grid.bin + slack);
    // A coarse row stands for every bin that it covers.
    const int end = std::min(first + std::max(grid.bins_in(interval.length), 1), track.size());
    for (int bin = first; bin < end; ++bin) track.set(bin, *value);
  }
  return track;
}

}  // namespace

int Grid::bins_in(Seconds length) const {
  constexpr double most = 1e8;
  return static_cast<int>(std::lround(std::clamp(length / bin, -most, most)));
}

BinRange Grid::inside(const Span& time) const {
  const auto place = [&](Date date) { return (std::clamp(date, span.from, span.to) - span.from) / bin; };
  return {static_cast<int>(std::ceil(place(time.from) - slack)), static_cast<int>(place(time.to) + slack)};
}

std::vector<double> Track::known_in(const BinRange& range) const {
  const auto [from, to] = range.within({0, size()});
  std::vector<double> known;
  known.reserve(static_cast<std::size_t>(std::max(to - from, 0)));
  for (int bin = from; bin < to; ++bin) {
    if (!std::isnan((*this)[bin])) known.push_back((*this)[bin]);
  }
  return known;
}

int Track::count_in(const BinRange& range) const {
  int count = 0;
  for (int bin = range.from; bin < range.to; ++bin) count += has(bin) ? 1 : 0;
  return count;
}

std::optional<double> Track::median_in(const BinRange& range) const {
  auto known = known_in(range);
  return known.empty() ? std::nullopt : std::optional{base::middle_of(std::move(known))};
}

std::optional<double> Track::mean_in(const BinRange& range) const {
  const auto known = known_in(range);
  if (known.empty()) return std::nullopt;
  return std::reduce(known.begin(), known.end()) / static_cast<double>(known.size());
}

BinRange Track::extent() const {
  BinRange range{0, size()};
  while (range.to > 0 && !has(range.to - 1)) --range.to;
  while (range.from < range.to && !has(range.from)) ++range.from;
  return range;
}

Usage::Usage(const Intervals& intervals, const Grid& grid)
    : cpu{track_of(intervals, Series::cpu, grid)},
      system{track_of(intervals, Series::system, grid)},
      load{track_of(intervals, Series::tps, grid)} {}

}  // namespace model::gate
