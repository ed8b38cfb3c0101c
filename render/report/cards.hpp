#pragma once

#include "model/comparison/comparison.hpp"
#include "render/document/document.hpp"

namespace render {

// The verdict, and then the figure that decided it.
Cards cards_of(const model::Comparison& comparison);

}  // namespace render
