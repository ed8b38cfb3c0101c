#pragma once

#include "model/comparison/comparison.hpp"
#include "render/document/document.hpp"

namespace render {

// A row for each signal that was measured.
Table signals_table(const model::Comparison& comparison);

// Sentences that explain that table's columns, and then its rows.
std::vector<std::string> signals_key(const model::Comparison& comparison);

}  // namespace render
