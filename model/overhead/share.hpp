#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "model/overhead/amounts.hpp"
#include "model/overhead/usage.hpp"

namespace model {

// Where the cost is paid.
enum class CostPart { entry_and_exit, tlb_refill, context_switch, kernel_code };
constexpr auto names_of(CostPart /*tag*/) {
  using enum CostPart;
  return std::to_array<base::Named<CostPart>>({{entry_and_exit, "entry_and_exit"},
                                               {tlb_refill, "tlb_refill"},
                                               {context_switch, "context_switch"},
                                               {kernel_code, "kernel_code"}});
}

// One line of the sum: an amount of work for each second of CPU time, and a price for each unit of it.
struct Term {
  CostPart part{};
  Charge charge;  // in seconds, or as a share of kernel code
  double amount = 0;

  [[nodiscard]] double ratio() const { return amount * charge.amount.value; }
};

// The mitigations' share of some busy CPU time.
struct Share {
  Estimate ratio;
  std::map<CostPart, Estimate> by_part;
  std::map<std::string, double> by_mechanism;
  std::map<Source, double> by_source;
  std::vector<Term> terms;
  Amounts amounts;                                // for each second of CPU time
  std::optional<Estimate> kernel_code_slow_down;  // nothing if it ran no kernel code
  Estimate on_calls;                              // entry and exit, without that of faults and interrupts
  std::optional<double> calls_per_cpu_second;
};

// Of all these usages together.
Share share_of(const std::vector<Usage>& usages, const Prices& prices);

}  // namespace model
