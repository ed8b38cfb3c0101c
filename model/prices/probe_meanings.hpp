#pragma once

#include "model/prices/timings.hpp"

namespace model::probe {

// What the probe times, for --help and to stand beside its figure. It is empty for a probe that is not known.
inline std::string meaning_of(const std::string& name) {
  static const std::map<std::string, std::string> meanings{
      {syscall, "A system call that does next to nothing"},
      {context_switch, "A switch between two processes"},
      {page_fault, "The first write to a page"},
      {tlb_refill, "What a system call adds to reading 64 pages after it"},
      {tcp_round_trip, "A byte there and back over loopback TCP"},
      {verw, "The instruction that clears CPU buffers"},
      {"ssbd", "What SSBD adds to a store and a load"},
      {indirect_branch, "What a retpoline adds to an indirect call"},
      {return_thunk, "What a jump to a thunk adds to a return"},
      {safe_ret, "What AMD's Safe RET adds to a return"},
      {bhi_loop, "The loop that clears the branch history"},
      {barrier, "The fence against Spectre v1"},
      {fsync, "Writing 4 KiB to disk"}};
  return meanings.contains(name) ? meanings.at(name) : "";
}

}  // namespace model::probe
