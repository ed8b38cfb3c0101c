#pragma once

#include "model/comparison/comparison.hpp"

namespace render {

std::string confounder_sentence(const model::Confounder& confounder, const model::Comparison& comparison);
std::vector<std::string> confounder_sentences(const model::Comparison& comparison);

}  // namespace render
