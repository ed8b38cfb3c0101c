#pragma once

#include "evidence/csv/options.hpp"
#include "model/comparison/evidence.hpp"
#include "model/rollout/fleet.hpp"

namespace evidence {

// Nothing if the file shows no patch and none is given. Errors name the file, and a bad row's line.
std::optional<model::Evidence> evidence_from_csv(const CsvOptions& options, std::optional<base::Date> patched_at,
                                                 const model::CompareSettings& settings);

// With its rollout found, and its costs read. A host whose rows cannot be used has a problem, and stops no other.
model::Fleet fleet_from_csv(const CsvOptions& options, std::optional<base::Date> begun,
                            const model::CompareSettings& settings);

}  // namespace evidence
