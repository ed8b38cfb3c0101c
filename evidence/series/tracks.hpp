#pragma once

#include "evidence/series/samples.hpp"
#include "model/history/interval.hpp"

// Series on one common row of intervals, so that they can be added up.

namespace evidence {

// A value for each interval, where it is known.
using Track = std::vector<std::optional<double>>;

// The intervals of the series that decide the verdict, still without values. Where one of them has a row only each
// hour, so do the intervals: half an hour's CPU time does not go with a whole hour's load.
model::Intervals common_intervals(const std::vector<const std::vector<Stretch>*>& deciding, const BinGrid& grid);

Track track_on(const model::Intervals& intervals, const std::vector<Stretch>& stretches, const BinGrid& grid);

// Whether the two are the same series, as far as they overlap.
bool agree(const Track& one, const Track& other);

// In each interval, of those that are known.
Track mean_of(const std::vector<Track>& tracks);

// A part counts as nothing before its first value and after its last, as a database does that was added or dropped,
// or else it is unknown there.
enum class Beyond { nothing, unknown };
// Unknown where a part that matters is.
Track sum_of(const std::vector<Track>& parts, Beyond beyond);

std::vector<double> known_in(const Track& track);

}  // namespace evidence
