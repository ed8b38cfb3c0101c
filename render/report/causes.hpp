#pragma once

#include "model/comparison/report.hpp"
#include "render/document/document.hpp"

namespace render {

// What got dearer and cheaper in the kernel, the functions behind it, and the account of the whole change.
Passages cause_passages(const model::Report& report);

}  // namespace render
