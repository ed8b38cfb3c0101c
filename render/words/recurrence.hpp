#pragma once

#include "model/rollout/recurrence.hpp"

namespace render {

// Returns a sentence for each cause that recurs, or one that says that none does.
std::vector<std::string> recurrence_sentences(const model::gate::Recurrence& recurrence);

}  // namespace render
