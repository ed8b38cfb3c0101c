#pragma once

#include "model/mitigations/defences.hpp"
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

// Whether the probe replays a mechanism that this kernel does not use. Only a forecast then needs it.
inline bool is_for_forecasts_only(std::string_view name, const std::optional<Defences>& defences) {
  if (!defences) return false;
  const auto& mechanisms = defences->mechanisms;
  const auto lacks = [&](Mechanism one) {
    return !mechanisms.active.contains(one) && !mechanisms.undecided.contains(one);
  };
  const auto returns = defences->thunks.returns;
  if (name == tlb_refill) return lacks(Mechanism::pti);
  if (name == verw) return lacks(Mechanism::verw);
  if (name == "ssbd") return lacks(Mechanism::ssbd_always);
  if (name == indirect_branch) return lacks(Mechanism::retpoline);
  if (name == return_thunk) return returns != ReturnThunk::its && returns != ReturnThunk::plain;
  if (name == safe_ret) return returns != ReturnThunk::safe_ret;
  if (name == bhi_loop) return lacks(Mechanism::bhi_loop) && !mechanisms.others.contains("branch_history_clearing");
  return name == barrier && !defences->barriers;
}

}  // namespace model::probe
