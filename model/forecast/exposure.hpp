#pragma once

#include <compare>
#include <map>

#include "model/forecast/flaws.hpp"
#include "model/mitigations/vulnerability.hpp"

namespace model {

// One way of attack through one flaw.
struct Opening {
  Flaw flaw{};
  Attack attack{};

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 that this compares with for a pointer
  auto operator<=>(const Opening&) const = default;
};

// The kernel calls all of the last three a mitigation, but its documents rank them.
enum class Protection {
  none,
  partial,        // for programs that ask, or without the microcode that would make it sure
  sandboxes_too,  // for those under seccomp as well
  most,           // the attack is made hard, and is not ruled out
  full,
  further,  // by two defences at once, or by turning off what the attack needs
};

using Protections = std::map<Opening, Protection>;

// Reads the protections from one of the kernel's lines, and leaves out those that it does not settle.
Protections protections_in(std::string_view file, const Vulnerability& found, bool has_smt);

}  // namespace model
