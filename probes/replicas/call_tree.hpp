#pragma once

#include <cstdint>

#include "model/mitigations/defences.hpp"
#include "os/movable_code.hpp"

// A stand-in for the kernel's code that can run in user mode: small functions that call one another, built once with
// each kind of thunk.

namespace probes {

struct AddressRange {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool contains(std::uint64_t address) const { return first <= address && address < end; }
};

struct CallTree {
  static constexpr int functions = 1 + 3 + 9 + 27 + 81;

  void (*run)() = nullptr;  // calls each of those functions once
  // Calls three times as many. Like the kernel's code, they do not fit the CPU's quickest predictor, so their loss does
  // not depend on whether they have the core to themselves.
  void (*run_all)() = nullptr;
  AddressRange retpoline;
};

// Throws base::Unavailable off x86-64, and on a shadow stack.
CallTree call_tree_with(const model::ThunksInUse& thunks);

// Branch predictors go by address, so at any one address some branches collide by chance. That can halve a thunk's
// loss for as long as the process lives. These trees can move, so that a mean over turns is a mean over addresses too.
class MovableTrees {
 public:
  // Throws as `call_tree_with` does. Make it while the process can still open files.
  MovableTrees();

  void move() { code_.move(); }
  // The tree is good until the next move.
  [[nodiscard]] CallTree with(const model::ThunksInUse& thunks) const;

 private:
  os::MovableCode code_;
};

// Throws base::Unavailable on a shadow stack, which allows no return to another place than the call's.
void require_no_shadow_stack();

}  // namespace probes
