#pragma once

#include <string>

#include "exporter/json/value.hpp"
#include "model/comparison/report.hpp"

namespace exporter {

Json report_object(const model::Report& report);
std::string report_json(const model::Report& report);

// What stands in for it where the host's history has no patch.
std::string no_patch_json(const std::optional<std::string>& host);

}  // namespace exporter
