#pragma once

#include "exporter/json/value.hpp"
#include "model/snapshot.hpp"

namespace exporter {

// The fields about the workload's overhead, the profiler and the advice.
Json workload_fields(const model::Snapshot& snapshot);

Json estimate_json(const model::Estimate& ratio);
Json outcome_json(const base::Outcome& outcome);

}  // namespace exporter
