#pragma once

#include "model/forecast/forecast.hpp"
#include "render/document/document.hpp"

namespace render {

Document forecast_document(const model::Forecast& forecast);

// Not where SMT comes or goes, nor where all that changes has no price.
bool says_what_is_saved(const model::Option& option, const model::Saving& saving);

std::string why_no_options_text(const model::Forecast& forecast);

// What the table cannot say of one option: what it exposes and protects, and what its figures leave out.
std::string option_text(const model::Option& option);

}  // namespace render
