#pragma once

#include <string>

#include "model/history/epoch.hpp"
#include "model/history/load.hpp"

namespace exporter {

// `baseline` is the index of the epoch that the ratios are to.
std::string epochs_json(const model::History& history, const std::optional<model::Load>& load, std::size_t baseline);

}  // namespace exporter
