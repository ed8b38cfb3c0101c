#pragma once

#include <string>
#include <vector>

#include "model/forecast/forecast.hpp"
#include "render/document/document.hpp"

namespace render {

// Not where SMT comes or goes, nor where all that changes has no price.
bool says_what_is_saved(const model::Option& option, const model::Saving& saving);

// Whose workload it is, and what it pays now.
std::vector<std::string> forecast_lead(const model::Forecast& forecast);

std::string why_no_options_text(const model::Forecast& forecast);

// What the table cannot say of one option: what it exposes and protects, and what its figures leave out.
std::string option_text(const model::Option& option);

// How to read the table.
std::vector<std::string> forecast_notes(const model::Forecast& forecast);

Table forecast_table(const model::Forecast& forecast);

}  // namespace render
