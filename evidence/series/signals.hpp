#pragma once

#include "evidence/series/parts.hpp"

// Which parts make each signal. Everything throws base::ParseError.

namespace evidence {

// Unless these series tell the system time or all CPU time. The error lists them, and the names that were not known.
void require_cpu_signal(const std::vector<const CsvSeries*>& series, const std::vector<std::string>& ignored);

model::Intervals signals_of(HostParts& host, const CsvOptions& options);

}  // namespace evidence
