#include "probes/all.hpp"

#include "model/prices/probe_meanings.hpp"
#include "probes/operations/operations.hpp"

namespace probes {

std::vector<Entry> all(const Options& options) {
  namespace name = model::probe;
  const auto entry = [](const char* probe, Batched how) {
    return Entry{probe, name::meaning_of(probe), std::move(how)};
  };
  return {
      entry(name::syscall, Batched{syscall_probe, Kind::primary}),
      entry(name::context_switch,
            Batched{[partner = options.switch_partner] { return context_switch_probe(partner); }}),
      entry(name::page_fault, Batched{page_fault_probe}),
      entry(name::tlb_refill, Batched{tlb_refill_probe, Kind::difference}),
      entry(name::tcp_round_trip, Batched{tcp_round_trip_probe}),
      entry(name::verw, Batched{verw_probe, Kind::difference}),
      entry("ssbd", Batched{ssbd_probe, Kind::difference}),
      entry(name::indirect_branch, Batched{indirect_branch_probe, Kind::difference}),
      entry(name::return_thunk, Batched{return_thunk_probe, Kind::difference}),
      entry(name::safe_ret, Batched{safe_ret_probe, Kind::difference}),
      entry(name::bhi_loop, Batched{bhi_loop_probe, Kind::difference}),
      entry(name::barrier, Batched{barrier_probe, Kind::difference}),
      {name::fsync, name::meaning_of(name::fsync) + ", in --probe.fsync.path. Off by default",
       Blocking{[folder = options.fsync_folder] { return time_fsync(folder); }, options.fsync_every}, false},
  };
}

}  // namespace probes
