#pragma once

#include "model/snapshot.hpp"
#include "render/document/document.hpp"

namespace render {

// The model's reason, such as "the host is idle", with a capital and a full stop.
std::string as_sentence(std::string clause);

std::string_view part_words(model::CostPart part);
std::string_view source_words(model::Source source);

// The flaws whose lines ask for what is charged.
std::vector<std::string> flaws_behind(const model::Charge& charge, const model::Snapshot& snapshot);

// The overhead as a sum that a person can redo, or else the typical workload's. Empty if there is neither.
Document explanation_of(const model::Snapshot& snapshot);

}  // namespace render
