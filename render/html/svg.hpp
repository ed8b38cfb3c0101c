#pragma once

#include "render/document/chart.hpp"

namespace render {

// As inline SVG, under its title and legend.
std::string figure_html(const Chart& chart);

}  // namespace render
