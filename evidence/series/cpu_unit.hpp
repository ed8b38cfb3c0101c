#pragma once

#include "evidence/series/parts.hpp"

namespace evidence {

// What makes percent of the whole host's CPU time of the file's values, which may be fractions, or summed over the
// CPUs, or both. `measured` are the parts that all CPU time is taken from. Throws base::ParseError, with the flag that
// would settle it, where the values could be read in two ways.
double cpu_scale_of(HostParts& host, const Parts& measured, const CsvOptions& options);

}  // namespace evidence
