#pragma once

#include "model/advice/advice.hpp"

namespace model {

// For the programs whose system calls make them pay the most.
std::optional<Advice> advise_on_calls(const Snapshot& snapshot);

}  // namespace model
