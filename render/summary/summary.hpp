#pragma once

#include "model/snapshot.hpp"
#include "render/document/document.hpp"
#include "render/summary/run.hpp"

namespace render {

// The snapshot in words, for `check`.
Document summarise(const model::Snapshot& snapshot);

// The same for `measure`.
Document summarise(const model::Snapshot& snapshot, const Run& run);

// The status page's passages, above and below the last patch's evidence.
struct Status {
  Passages above;
  Passages below;
};
Status status_of(const model::Snapshot& snapshot);

}  // namespace render
