#pragma once

#include "model/history/epoch.hpp"

namespace exporter {

// Leaves out the second record of time that was recorded twice. Version 0.1.0 wrote such records when one exporter
// took over another's folder: they go back into an unbroken record, and run without a break to where it ended.
// The migration of history.db to format 3 calls this, and so does an import, as any export may come from such a file.
model::History without_repeats(model::History history);

}  // namespace exporter
