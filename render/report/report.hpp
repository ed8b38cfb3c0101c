#pragma once

#include <string>

#include "model/comparison/report.hpp"

namespace render {

using model::Report;

std::string report_text(const Report& report, bool colour);
std::string report_page(const Report& report, std::string_view version);

// What stands in for each where the host's history has no patch.
std::string no_patch_text(const std::string& host);
std::string no_patch_page(const std::string& host, std::string_view version);

// The report's evidence as part of a page. The charts that show the verdict are always open.
enum class Charts { open, folded };
std::string report_body(const Report& report, Charts shown);

}  // namespace render
