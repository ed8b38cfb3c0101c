#pragma once

#include "model/comparison/comparison.hpp"

namespace render {

std::string confounder_sentence(const model::Confounder& confounder, const model::Comparison& comparison);
std::vector<std::string> confounder_sentences(const model::Comparison& comparison);

// Why no count of work is the load, as in "The load is not known". Nothing if one is.
std::optional<std::string> missing_load_words(const model::Comparison& comparison);

}  // namespace render
