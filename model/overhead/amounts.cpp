#include "model/overhead/amounts.hpp"

namespace model {
namespace {

// The refills are paid in user code, which must also do something else. They take at most these shares of it.
constexpr Estimate most_user_time_in_refills{1.0 / 2, 1.0 / 8, 1};

}  // namespace

Estimate Amounts::of(PaidOn paid_on) const {
  switch (paid_on) {
    case PaidOn::entry:
      return calls + other_entries;
    case PaidOn::system_call:
      return calls;
    case PaidOn::context_switch:
      return context_switches;
    case PaidOn::refill:
      return refills;
    case PaidOn::kernel_code:
      break;
  }
  return kernel_code_seconds;
}

Estimate cost_of(const Amounts& amounts, PaidOn paid_on, const Estimate& price) {
  const auto amount = amounts.of(paid_on);
  auto cost = independent_product(amount, price);
  if (paid_on != PaidOn::refill) return cost;
  for (const auto end : {&Estimate::value, &Estimate::low, &Estimate::high})
    cost.*end = std::min(cost.*end, most_user_time_in_refills.*end * amounts.user_seconds.value);
  return cost;
}

}  // namespace model
