#pragma once

#include <string>

#include "model/advice/advice.hpp"

namespace render {

// The evidence, what it costs or exposes, and what could be done.
std::string advice_text(const model::Advice& advice);

}  // namespace render
