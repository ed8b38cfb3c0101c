#pragma once

#include <string_view>

#include "model/comparison/comparison.hpp"
#include "model/snapshot.hpp"

// What the product's own terms mean, to stand beside them. Each is empty for a term that needs no explanation.

namespace render {

// "SRSO" for spec_rstack_overflow. A flaw that has no rules goes by its file's name.
std::string flaw_name_of_file(const std::string& file);
// "MDS, SRSO and TSA"
std::string flaw_names_of_files(std::vector<std::string> files);

// What it does, as in "clears the CPU's buffers on leaving the kernel".
std::string_view mechanism_meaning(std::string_view mechanism);
std::string_view part_meaning(model::CostPart part);
std::string_view source_meaning(model::Source source);

// These are sentences.
std::string_view basis_meaning(model::Basis basis);
std::string_view signal_meaning(model::Series series);

// A few words to head the advice.
std::string_view topic_title(model::Topic topic);

}  // namespace render
