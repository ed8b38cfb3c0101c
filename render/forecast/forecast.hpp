#pragma once

#include "model/forecast/forecast.hpp"
#include "render/document/document.hpp"

namespace render {

Document forecast_document(const model::Forecast& forecast);

}  // namespace render
