#pragma once

#include "render/html/html.hpp"

namespace render {

// The status page's headline figures. One with nothing to say is left out.
std::vector<Card> cards_of(const model::Snapshot& snapshot);

// The report's.
std::vector<Card> cards_of(const model::Comparison& comparison);

}  // namespace render
