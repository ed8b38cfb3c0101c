#pragma once

#include "model/comparison/comparison.hpp"

// Which changes are known well enough to lead an answer with one figure.

namespace render {

// The signal's change, or nothing where one figure would mislead. The table still gives it, beside its interval.
std::optional<model::Change> telling_change(model::Series series, const model::Comparison& comparison);

// The cost of a regression, as in "14% more CPU time". It is in all CPU time wherever that is known.
std::string loss_words(const model::Comparison& comparison);

// "at least 40% more", for a move whose interval is too wide for one figure.
std::string least_move_text(const model::Change& change);

}  // namespace render
