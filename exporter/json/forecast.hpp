#pragma once

#include <string>

#include "model/forecast/forecast.hpp"

namespace exporter {

std::string to_json(const model::Forecast& forecast);

}  // namespace exporter
