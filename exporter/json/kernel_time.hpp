#pragma once

#include "exporter/json/value.hpp"
#include "model/snapshot.hpp"

namespace exporter {

Json kernel_time_fields(const model::Snapshot& snapshot);

// Without a report, every field is null.
Json cause_fields(const model::Report* report);

// Null where they are not known.
Json dearer_json(const model::Causes* causes);

}  // namespace exporter
