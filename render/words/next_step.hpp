#pragma once

#include <string>

#include "model/comparison/report.hpp"

namespace render {

// What to do about the verdict, even if that is nothing.
std::string next_step_after(const model::Report& report);

inline constexpr auto step_without_a_patch =
    "Nothing needs doing. Leave the exporter running, and ask again after the next patch. To compare before and after "
    "some other time, give that time with --patched-at.";

// It follows the advice on a cost that was found in data with gaps.
inline constexpr auto step_after_partial_figure =
    " Mend the gaps in the data too, and ask again: the figure may change.";

}  // namespace render
