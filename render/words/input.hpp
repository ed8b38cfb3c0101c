#pragma once

#include <string>
#include <vector>

#include "model/comparison/input.hpp"
#include "render/document/document.hpp"

namespace render {

// What was read for each signal, what was ignored, and the notes. Long lists are cut short.
std::vector<std::string> input_sentences(const model::Input& input);

// The warning that stands right under an answer. It is empty if the data are whole.
Passage gaps_passage(const model::Input& input);

}  // namespace render
