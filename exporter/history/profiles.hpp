#pragma once

#include <SQLiteCpp/Database.h>

#include "exporter/json/value.hpp"
#include "formats/json_input.hpp"
#include "model/kernel_time/kernel_profile.hpp"

// The kernel's profiles in the history. What reads throws base::ParseError.

namespace exporter {

// As in the export; docs/json.md describes it.
Json profile_json(const model::KernelProfile& profile);
model::KernelProfile profile_in(const formats::JsonInput& object);

// As in the SQLite file, which holds the same text, compressed.
std::string packed_profile(const model::KernelProfile& profile);
model::KeptProfile unpack_when_needed(std::string packed);

// Nothing, and a warning, if it is damaged. One such must not stop an export, or the tidying.
std::optional<model::KernelProfile> unless_damaged(const model::KeptProfile& profile);

struct EndedProfile {
  base::Date end;
  model::KeptProfile profile;
};

// It begins where the earliest of them does, and ends at `end`. Null if all are damaged.
model::KeptProfile sum_of_profiles(const std::vector<EndedProfile>& profiles, base::Date end);

// Adds older profiles together, by the hour and then by six hours, and drops those beyond the most that are kept. The
// caller holds the transaction.
void thin_profiles(SQLite::Database& database);
inline constexpr int most_profiles = 2400;

}  // namespace exporter
