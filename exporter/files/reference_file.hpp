#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/snapshot.hpp"

// docs/json.md describes the format. Users keep these files, so every later release must read them.

namespace exporter {

// Throws, with the cause, unless this host's kernel mitigates nothing.
void require_unmitigated(const model::Snapshot& snapshot);

std::string to_reference_file(const model::Snapshot& snapshot);
std::string to_reference_file(const model::Reference& reference);

// These throw base::ParseError.
model::Reference parse_reference(std::string_view text);
model::Reference read_reference(const std::filesystem::path& path);

}  // namespace exporter
