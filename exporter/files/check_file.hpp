#pragma once

#include <filesystem>
#include <string_view>

#include "model/snapshot.hpp"

namespace exporter {

// Another host's state and probes, from what `check --format json` printed there. These throw base::ParseError.
model::Snapshot parse_check(std::string_view text);
model::Snapshot read_check(const std::filesystem::path& path);

}  // namespace exporter
