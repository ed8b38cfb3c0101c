#pragma once

#include <memory>
#include <vector>

#include "model/forecast/replica_losses.hpp"
#include "model/overhead/profile.hpp"
#include "probes/profiler/symbols.hpp"
#include "probes/replicas/call_tree.hpp"

namespace probes {

// Where the kernel's thunks lie.
//
// For returns, the start of every function counts too. Each call means a return, and far more samples land there. Newer
// kernels also move an interrupt out of Safe RET's thunk before anything sees it.
class ThunkAddresses {
 public:
  ThunkAddresses() = default;
  explicit ThunkAddresses(std::shared_ptr<const KernelSymbols> symbols);

  [[nodiscard]] bool has(model::Thunk thunk) const;
  [[nodiscard]] std::optional<model::Thunk> thunk_at(std::uint64_t address) const;
  // A sample there was due at some time while they were off, so it says nothing of the code that ran.
  [[nodiscard]] bool turns_interrupts_on(std::uint64_t address) const;

 private:
  std::shared_ptr<const KernelSymbols> symbols_ = std::make_shared<const KernelSymbols>();
  std::vector<std::pair<AddressRange, model::Thunk>> ranges_;
};

// Times a replica with each of these thunks and without, and samples it with retpolines.
// Takes up to half a second of the calling thread's time. Throws where the replica cannot run.
model::ThunkTrials try_thunks(const model::ThunksInUse& thunks);

// Times the replica with each kind of thunk, which takes some tens of milliseconds. Throws where it cannot run.
model::ReplicaLosses time_all_thunks();

}  // namespace probes
