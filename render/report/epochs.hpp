#pragma once

#include "model/history/epoch.hpp"
#include "model/history/load.hpp"
#include "render/document/document.hpp"

namespace render {

// `baseline` is the index of the epoch that the ratios are to.
Document epochs_document(const model::History& history, const std::optional<model::Load>& load, std::size_t baseline);

}  // namespace render
