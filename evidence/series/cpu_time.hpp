#pragma once

#include "evidence/series/parts.hpp"

// Which of a host's modes make its CPU time, and in what unit.
namespace evidence {

// Those whose rows say how fine the intervals can be.
Parts deciding_cpu_parts_of(const HostParts& host);

// Each in percent of the whole host, and empty where the host lacks it.
struct CpuTime {
  Sum system;
  Sum busy;
  Sum steal;
};

// The host must have been laid out. Throws Unclear where the values could be read in two ways.
CpuTime cpu_time_of(HostParts& host);

}  // namespace evidence
