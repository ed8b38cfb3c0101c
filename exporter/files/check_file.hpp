#pragma once

#include "formats/json_input.hpp"
#include "model/snapshot.hpp"

namespace exporter {

// Decodes a host's state and probes from what `check --format json` printed there. It throws base::ParseError.
model::Snapshot host_in_check(const formats::JsonInput& document);

}  // namespace exporter
