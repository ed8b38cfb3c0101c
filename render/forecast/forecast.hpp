#pragma once

#include <string>

#include "model/forecast/forecast.hpp"

namespace render {

std::string to_text(const model::Forecast& forecast, bool colour);

// A section of the status page.
std::string to_html(const model::Forecast& forecast);

}  // namespace render
