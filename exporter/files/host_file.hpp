#pragma once

#include <filesystem>
#include <string_view>

#include "model/snapshot.hpp"

namespace exporter {

// A replay needs the host's workload, which only the file of `diagnose` has. A forecast needs only its state and its
// probes, so it also takes `check --format json`.
enum class HostUse { replay, forecast };

// These give the host that wrote the file, and read nothing of this one. They throw base::ParseError.
model::Snapshot parse_host(std::string_view text, HostUse use);
model::Snapshot read_host(const std::filesystem::path& path, HostUse use);

}  // namespace exporter
