#include "model/overhead/share.hpp"

#include <algorithm>

namespace model {
namespace {

// A fault or an interrupt takes another way in than a call, past the same mitigations.
constexpr Estimate from_calls_to_other_entries{1, 0.5, 1.5};
// Refills may take at most these shares of user time, in the estimate and at its low end.
constexpr double most_refill_share = 1.0 / 2;
constexpr double most_certain_refill_share = 1.0 / 8;
constexpr double most_code_share = 0.95;

struct Bill {
  std::map<CostPart, Estimate> seconds;
  std::vector<Term> terms;  // their amounts are not yet for each second
  Amounts amounts;

  // Where the part was capped, its terms shrink with it.
  void add(CostPart part, const Estimate& paid, std::vector<Term> more) {
    seconds[part] = seconds[part] + paid;
    double sum = 0;
    for (const auto& term : more) sum += term.ratio();
    for (auto& term : more) {
      if (sum > 0) term.charge.amount = term.charge.amount * (paid.value / sum);
      add(term);
    }
  }

  void add(const Term& term) {
    const auto is_alike = [&](const Term& known) {
      return known.part == term.part && known.charge.mechanism == term.charge.mechanism &&
             known.charge.rests_on == term.charge.rests_on && known.charge.variant == term.charge.variant;
    };
    const auto known = std::ranges::find_if(terms, is_alike);
    if (known == terms.end()) return terms.push_back(term);
    const double amount = known->amount + term.amount;
    if (amount > 0)
      known->charge.amount = (known->charge.amount * known->amount + term.charge.amount * term.amount) * (1 / amount);
    known->amount = amount;
  }
};

std::vector<Term> terms_of(CostPart part, const Price& price, double amount) {
  std::vector<Term> terms;
  terms.reserve(price.charges.size());
  for (const auto& charge : price.charges) terms.push_back({part, charge, amount});
  return terms;
}

void add_entries(Bill& bill, const Usage& usage, const Estimate& others, const Price& price) {
  auto terms = terms_of(CostPart::entry_and_exit, price, usage.calls.value + others.value);
  double on_calls_only = 0;
  for (auto& term : terms) {
    if (term.charge.paid_on != PaidOn::system_call || price.amount.value <= 0) continue;
    term.amount = usage.calls.value;
    on_calls_only += term.charge.amount.value / price.amount.value;
  }
  const auto entries = usage.calls + others * std::max(1 - on_calls_only, 0.0);
  bill.add(CostPart::entry_and_exit, at_most(independent_product(entries, price.amount), usage.busy.count()),
           std::move(terms));
}

void add_usage(Bill& bill, const Usage& usage, const Prices& prices) {
  const auto others = independent_product(from_calls_to_other_entries, usage.other_entries);
  add_entries(bill, usage, others, prices.entry);

  const auto refills = independent_product(usage.calls + others, usage.refills_per_entry);
  bill.amounts.add({usage.calls, others, refills, usage.context_switches, usage.kernel_code_seconds,
                    Estimate::exactly(usage.user.count())});
  // The refills are paid in user code, which must also do something else.
  auto refill = at_most(independent_product(refills, prices.refill.amount), usage.user.count());
  refill.value = std::min(refill.value, usage.user.count() * most_refill_share);
  refill.low = std::min(refill.low, usage.user.count() * most_certain_refill_share);
  bill.add(CostPart::tlb_refill, refill, terms_of(CostPart::tlb_refill, prices.refill, refills.value));

  bill.add(CostPart::context_switch, independent_product(prices.context_switch.amount, usage.context_switches),
           terms_of(CostPart::context_switch, prices.context_switch, usage.context_switches.value));
  const auto& code = usage.kernel_code_seconds;
  auto slower = independent_product(code, at_most(usage.code_price.amount, most_code_share));
  slower.high = std::min(slower.high, code.high);
  bill.add(CostPart::kernel_code, slower, terms_of(CostPart::kernel_code, usage.code_price, code.value));
}

}  // namespace

Share share_of(const std::vector<Usage>& usages, const Prices& prices) {
  Bill bill;
  Seconds busy{};
  Estimate calls;
  Estimate slowed;
  double code = 0;
  for (const auto& usage : usages) {
    add_usage(bill, usage, prices);
    busy += usage.busy;
    calls = calls + usage.calls;
    code += usage.kernel_code_seconds.value;
    slowed = slowed + at_most(usage.code_price.amount, most_code_share) * usage.kernel_code_seconds.value;
  }
  Estimate whole;
  for (const auto& [part, seconds] : bill.seconds) whole = independent_sum(whole, seconds);

  // Should the parts come to more than there is, they all shrink.
  const double scale = 1 / std::max(busy.count(), whole.value);
  Share share{.ratio = at_most(whole * scale, 1),
              .terms = std::move(bill.terms),
              .on_calls = at_most(independent_product(calls, prices.entry.amount) * scale, 1)};
  share.amounts.add(bill.amounts, scale);
  if (code > 0) share.kernel_code_slow_down = slowed * (1 / code);
  for (const auto& [part, seconds] : bill.seconds) share.by_part[part] = at_most(seconds * scale, 1);
  for (const auto source : base::all_of<Source>()) share.by_source[source];
  for (auto& term : share.terms) {
    term.amount *= scale;
    share.by_mechanism[std::string{term.charge.mechanism}] += term.ratio();
    share.by_source[term.charge.source] += term.ratio();
  }
  return share;
}

}  // namespace model
