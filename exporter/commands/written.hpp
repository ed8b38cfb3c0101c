#pragma once

#include "exporter/commands/colour.hpp"
#include "exporter/settings.hpp"
#include "exporter/version.hpp"
#include "render/html/html.hpp"
#include "render/terminal/terminal.hpp"

namespace exporter {

// As a page if that is the format, and otherwise as text for standard output.
inline std::string written(const render::Document& document, ReportFormat format) {
  return format == ReportFormat::html ? render::to_page(document, version())
                                      : render::to_terminal(document, wants_colour(STDOUT_FILENO));
}

}  // namespace exporter
