#pragma once

#include "model/forecast/boot_host.hpp"
#include "model/forecast/exposure.hpp"

namespace model {

// One way in which a boot can end.
struct Booted {
  Assumptions assumed;
  std::set<KernelOption> taken_as_off;  // the options that it went by, and that are not known
  // One for each of the host's files that has rules, always in the same order.
  std::vector<std::pair<Flaw, std::string>> lines;
  Protections beyond_lines;  // where the kernel does more or less than its lines say
  bool smt = false;
  bool flags_leave_smt = false;
  bool pti = false;
  std::optional<Fact> stopped_at;  // a fact that was neither known nor assumed; only the lines before it are given

  [[nodiscard]] bool ends_as(const Booted& other) const;
  [[nodiscard]] Protections protections() const;
};

// What Linux would choose with these flags. Flags that are not known, or that it would ignore, count for nothing.
Booted boot(const BootHost& host, const std::vector<std::string>& flags, Assumptions assumed);

// The same, with one result for each value of the facts that it goes by and that are not assumed.
//
// Many facts can only add protection, such as that a flaw is mitigated by default. The worst and the best case are then
// that none and that all of them hold, so they are tried together.
std::vector<Booted> possible_boots(const BootHost& host, const std::vector<std::string>& flags,
                                   const Assumptions& assumed);

}  // namespace model
