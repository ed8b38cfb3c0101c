#include "model/forecast/demand.hpp"

#include <utility>

namespace model {
namespace {

// A price that was found as a whole does not say what each of its charges is paid on.
PaidOn paid_on_in(const Term& term) {
  switch (term.part) {
    case CostPart::entry_and_exit:
      return term.charge.paid_on == PaidOn::system_call ? PaidOn::system_call : PaidOn::entry;
    case CostPart::tlb_refill:
      return PaidOn::refill;
    case CostPart::context_switch:
      return PaidOn::context_switch;
    case CostPart::kernel_code:
      break;
  }
  return PaidOn::kernel_code;
}

}  // namespace

Demand Demand::from(const Share& share, Seconds elapsed, Seconds busy) {
  Demand demand{elapsed, busy, share.amounts, share.ratio};
  for (const auto& term : share.terms) {
    auto& paid = demand.paid[term.charge.defence()];
    // No term can be more than its whole part, which has been held to the time that there is.
    const auto cost = cost_of(share.amounts, paid_on_in(term), term.charge.amount);
    paid.all = paid.all + at_most(cost, share.by_part.at(term.part).high);
    if (term.part == CostPart::kernel_code) paid.in_kernel_code += term.ratio();
  }
  return demand;
}

Demand& Demand::operator+=(const Demand& more) {
  Demand sum{elapsed + more.elapsed, busy + more.busy};
  for (const auto* part : {&std::as_const(*this), &more}) {
    if (part->busy <= Seconds{}) continue;
    const double weight = part->busy / sum.busy;
    sum.amounts.add(part->amounts, weight);
    sum.overhead = sum.overhead + part->overhead * weight;
    for (const auto& [defence, cost] : part->paid) {
      auto& total = sum.paid[defence];
      total = {total.all + cost.all * weight, total.in_kernel_code + cost.in_kernel_code * weight};
    }
  }
  return *this = std::move(sum);
}

}  // namespace model
