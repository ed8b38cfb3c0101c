#pragma once

#include <memory>
#include <vector>

#include "model/overhead/profile.hpp"
#include "probes/profiler/sample_stream.hpp"
#include "probes/profiler/symbols.hpp"
#include "probes/replicas/call_tree.hpp"

namespace probes {

// Whether samples pile up there whatever the kernel does: in a thunk, or where interrupts come back on.
bool is_shared_by_all_code(const KernelSymbols& symbols, std::uint64_t address);

// Finds the marks of the kernel's thunks: the samples in a thunk, and those at the start of a function.
//
// Far more samples land where a thunk leads than in it. The start of a function marks a retpoline if the call was
// indirect, and otherwise a return, since each call means one.
class ThunkAddresses {
 public:
  ThunkAddresses() = default;
  explicit ThunkAddresses(std::shared_ptr<const KernelSymbols> symbols);

  [[nodiscard]] bool has(model::Thunk thunk) const;
  [[nodiscard]] std::optional<model::Thunk> thunk_marked_by(const ClockSample& sample) const;
  // A sample there was due at some time while they were off, so it says nothing of the code that ran.
  [[nodiscard]] bool turns_interrupts_on(std::uint64_t address) const;

 private:
  std::shared_ptr<const KernelSymbols> symbols_ = std::make_shared<const KernelSymbols>();
  std::vector<std::pair<AddressRange, model::Thunk>> ranges_;
};

}  // namespace probes
