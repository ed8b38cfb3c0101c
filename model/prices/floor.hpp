#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/estimate.hpp"
#include "model/readings.hpp"

namespace model {

struct Floor {
  Estimate cycles;
  std::optional<std::string_view> microarchitecture;  // absent where none of the published figures is for this CPU
};

struct Microarchitecture {
  std::string_view name;
  double instruction_cycles;  // syscall plus sysret
  double ibpb_cycles;
};

// This folder's README.md is made from these three. Null stands for any other x86 CPU.
std::vector<Microarchitecture> published_microarchitectures();
Floor syscall_floor_of(const Microarchitecture* known);
Estimate ibpb_cycles_of(const Microarchitecture* known);

// What a null system call would cost on this CPU without mitigations. There are figures for x86 only.
std::optional<Floor> published_syscall_floor(const Processor& processor);

// What one flush of the branch predictor takes, in cycles.
Estimate published_ibpb_cycles(const Processor& processor);

}  // namespace model
