#pragma once

#include <optional>
#include <string>

#include "model/comparison/report.hpp"
#include "render/document/document.hpp"

namespace render {

using model::Report;

Document report_document(const Report& report);

// What stands in for it where the host's history has no patch.
Document no_patch_document(const std::optional<std::string>& host);

// The middle of the report, which the status page shows too. The charts that show the verdict are always unfolded.
Passages evidence_passages(const Report& report, Passage::Look of_other_charts);

}  // namespace render
