#pragma once

#include "exporter/metrics/values.hpp"

// The metric table's values for where the kernel's time goes, and for what got dearer.

namespace exporter::values {

Samples kernel_entries(const model::Snapshot& snapshot);
Pick kernel_entry_overhead(double model::Estimate::*end);
Pick kernel_shares(model::NamedShares model::KernelBreakdown::*list);
Samples kernel_functions(const model::Snapshot& snapshot);

Pick causes(double model::Change::*end);
Samples cause_counts(const model::Snapshot& snapshot);

}  // namespace exporter::values
