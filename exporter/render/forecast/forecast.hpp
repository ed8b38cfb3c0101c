#pragma once

#include <string>

#include "model/forecast/forecast.hpp"

namespace exporter {

std::string to_text(const model::Forecast& forecast, bool colour);
std::string to_json(const model::Forecast& forecast);

// A section of the status page.
std::string to_html(const model::Forecast& forecast);

}  // namespace exporter
