#include "model/mitigations/defences.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/mitigations/clause.hpp"

namespace model {
namespace {

// A mitigation is free if it is set once and costs nothing after, or if only a process that asks for it pays.
bool is_free_mitigation(const Vulnerability& flaw) {
  const auto has = [&](std::string_view phrase) { return line_asserts(flaw, phrase); };
  if (has("pte inversion")) return !has("cache flushes") && !has("ept disabled");
  if (has("via prctl")) return !has("seccomp");
  const auto line = base::lowercase(flaw.status);
  return has("vmx disabled") || has("vmx unsupported") || has("tsx disabled") ||
         line == "mitigation: __user pointer sanitization" || line == "mitigation: vulnerable, kvm: not affected";
}

bool is_opaque(const Vulnerability& flaw) {
  const auto& found = flaw.mechanisms;
  switch (flaw.state) {
    case State::not_affected:
      return false;
    case State::unknown:
      return !found.free_per_call;  // else it is the hypervisor's affair
    case State::vulnerable:
      return line_asserts(flaw, "microcode") || line_asserts(flaw, "lfence");
    case State::mitigated:
    case State::partial:
      break;
  }
  return line_asserts(flaw, "bhi_dis_s") || (found.names_none() && !is_free_mitigation(flaw));
}

// An opaque line's mitigation is taken to run code, unless it is in the hardware and so on a reference host too.
bool runs_code(const Vulnerability& flaw) {
  if (line_asserts(flaw, "csv2") || line_asserts(flaw, "l1d private")) return false;
  return !flaw.mechanisms.free_per_call || line_asserts(flaw, "lfence");
}

ReturnThunk return_thunk_of(const std::string& name, const Vulnerability& flaw) {
  if (!flaw.mechanisms.active.contains(Mechanism::return_thunk)) return ReturnThunk::none;
  if (line_asserts(flaw, "safe ret")) return ReturnThunk::safe_ret;
  return name == "indirect_target_selection" ? ReturnThunk::its : ReturnThunk::plain;
}

}  // namespace

bool line_asserts(const Vulnerability& flaw, std::string_view phrase) {
  const auto line = base::lowercase(flaw.status);
  return Clause{line, {}}.asserts(phrase);
}

bool Defences::is_unmitigated() const { return mechanisms.names_none() && !barriers && !rsb_filling && !unfamiliar; }

Defences defences_in(const Vulnerabilities& vulnerabilities, const Mechanisms& mechanisms) {
  Defences defences{.mechanisms = mechanisms,
                    .thunks = {.retpolines = mechanisms.active.contains(Mechanism::retpoline)}};
  for (const auto& [name, flaw] : vulnerabilities) {
    const bool fences = name == "spectre_v1" && flaw.state == State::mitigated &&
                        (line_asserts(flaw, "barriers") || line_asserts(flaw, "load fences"));
    defences.barriers = defences.barriers || fences;
    defences.rsb_filling = defences.rsb_filling || line_asserts(flaw, "rsb filling");
    defences.thunks.returns = std::max(defences.thunks.returns, return_thunk_of(name, flaw));
    if (fences || !is_opaque(flaw)) continue;
    defences.opaque.insert(name);
    defences.unfamiliar = defences.unfamiliar || runs_code(flaw);
  }
  return defences;
}

}  // namespace model
