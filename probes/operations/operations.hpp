#pragma once

#include <filesystem>
#include <memory>

#include "os/helper.hpp"
#include "probes/probe.hpp"

// One file each. probes/README.md says what they time.

namespace probes {

std::unique_ptr<Probe> syscall_probe();
std::unique_ptr<Probe> context_switch_probe(os::Helper* partner);
std::unique_ptr<Probe> page_fault_probe();
std::unique_ptr<Probe> tlb_refill_probe();
std::unique_ptr<Probe> tcp_round_trip_probe();
std::unique_ptr<Probe> verw_probe();
std::unique_ptr<Probe> ssbd_probe();
std::unique_ptr<Probe> indirect_branch_probe();
std::unique_ptr<Probe> return_thunk_probe();
std::unique_ptr<Probe> safe_ret_probe();
std::unique_ptr<Probe> bhi_loop_probe();
std::unique_ptr<Probe> barrier_probe();
Seconds time_fsync(const std::filesystem::path& folder);

// The process that the context-switch probe switches to. Make it before any thread.
std::unique_ptr<os::Helper> start_switch_partner();

}  // namespace probes
