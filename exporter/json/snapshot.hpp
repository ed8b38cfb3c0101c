#pragma once

#include <string>

#include "model/snapshot.hpp"
#include "render/summary/run.hpp"

namespace exporter {

// `check --format json`, as docs/json.md describes it.
std::string to_json(const model::Snapshot& snapshot);
std::string to_json(const model::Snapshot& snapshot, const render::Run& run);

// /status.json: the same, with the last patch's report.
std::string to_status_json(const model::Snapshot& snapshot, const std::string& host);

}  // namespace exporter
