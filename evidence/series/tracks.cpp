#include "evidence/series/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace evidence {
namespace {

constexpr double negligible_share = 0.02;
constexpr double most_early_share = 0.25;  // of the time between two rows
constexpr double rounding = 1e-9;
// Two series that take over from one another share an interval or two, in which their means may differ.
constexpr std::size_t handover_intervals = 2;

double mean_in(const Track& track) {
  const auto known = known_in(track);
  return known.empty() ? 0 : std::reduce(known.begin(), known.end()) / static_cast<double>(known.size());
}

}  // namespace

model::Intervals common_intervals(const std::vector<const std::vector<Stretch>*>& deciding, const BinGrid& grid) {
  std::vector<Stretch> all;
  // The longest of each bin comes first, and says how many bins the interval takes.
  for (const auto* stretches : deciding) all.insert(all.end(), stretches->begin(), stretches->end());
  std::ranges::stable_sort(all, {}, [](const Stretch& one) { return std::pair{one.bin, -one.length}; });

  model::Intervals intervals;
  base::Date first_bin = base::Date::min();
  base::Date end = base::Date::min();
  for (const auto& stretch : all) {
    // A row that comes a little early may fall into the interval's last bins, and is still the next row.
    const auto is_early = [&] {
      return stretch.bin > first_bin && stretch.start + most_early_share * stretch.length >= intervals.back().end();
    };
    if (stretch.bin >= end || is_early()) {
      first_bin = stretch.bin;
      const double bins = std::max(std::round(stretch.length / grid.bin), 1.0);
      end = std::min(stretch.bin + (bins - 0.5) * grid.bin, grid.end_of_span(stretch.bin));
      intervals.emplace_back(stretch.start, stretch.length);
    }
    intervals.back().start = std::min(intervals.back().start, stretch.start);
  }
  return intervals;
}

Track track_on(const model::Intervals& intervals, const std::vector<Stretch>& stretches, const BinGrid& grid) {
  Track track(intervals.size());
  auto stretch = stretches.begin();
  for (std::size_t index = 0; index < intervals.size(); ++index) {
    const auto& interval = intervals[index];
    const auto from = *grid.bin_of(interval.start);
    auto to = from + std::max(interval.length, grid.bin);
    if (index + 1 < intervals.size()) to = std::min(to, *grid.bin_of(intervals[index + 1].start));

    double sum = 0;
    double weight = 0;
    for (; stretch != stretches.end() && stretch->bin + grid.bin / 4 < to; ++stretch) {
      if (stretch->bin < from) continue;
      sum += stretch->value * stretch->length.count();
      weight += stretch->length.count();
    }
    if (weight > 0) track[index] = sum / weight;
  }
  return track;
}

bool agree(const Track& one, const Track& other) {
  std::size_t differing = 0;
  bool has_own_time = false;
  for (std::size_t index = 0; index < one.size(); ++index) {
    has_own_time = has_own_time || one[index].has_value() != other[index].has_value();
    if (!one[index] || !other[index]) continue;
    if (std::abs(*one[index] - *other[index]) > rounding * std::min(*one[index], *other[index])) ++differing;
  }
  return differing <= (has_own_time ? handover_intervals : 0);
}

Track mean_of(const std::vector<Track>& tracks) {
  Track mean(tracks.front().size());
  for (std::size_t index = 0; index < mean.size(); ++index) {
    double sum = 0;
    double count = 0;
    for (const auto& track : tracks) {
      sum += track[index].value_or(0);
      count += track[index] ? 1 : 0;
    }
    if (count > 0) mean[index] = sum / count;
  }
  return mean;
}

Track sum_of(const std::vector<Track>& parts, Beyond beyond) {
  Track sum(parts.front().size());
  double usual_sum = 0;
  for (const auto& part : parts) {
    usual_sum += mean_in(part);
    for (std::size_t index = 0; index < sum.size(); ++index) {
      if (part[index]) sum[index] = sum[index].value_or(0) + *part[index];
    }
  }
  for (const auto& part : parts) {
    if (mean_in(part) <= negligible_share * usual_sum && !known_in(part).empty()) continue;
    const auto is_known = [](const std::optional<double>& value) { return value.has_value(); };
    const auto first = beyond == Beyond::unknown ? part.begin() : std::ranges::find_if(part, is_known);
    const auto last =
        beyond == Beyond::unknown ? part.end() : std::find_if(part.rbegin(), part.rend(), is_known).base();
    for (auto value = first; value < last; ++value) {
      if (!*value) sum[static_cast<std::size_t>(value - part.begin())].reset();
    }
  }
  return sum;
}

std::vector<double> known_in(const Track& track) {
  std::vector<double> known;
  for (const auto& value : track) {
    if (value) known.push_back(*value);
  }
  return known;
}

}  // namespace evidence
