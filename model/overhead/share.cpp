#include "model/overhead/share.hpp"

#include <algorithm>

namespace model {
namespace {

// A fault or an interrupt takes another way in than a call, past the same mitigations.
constexpr Estimate from_calls_to_other_entries{1, 0.5, 1.5};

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

void add_entries(Bill& bill, Amounts amounts, const Price& price, Seconds busy) {
  auto terms = terms_of(CostPart::entry_and_exit, price, 0);
  double on_calls_only = 0;
  for (auto& term : terms) {
    term.amount = amounts.of(term.charge.paid_on).value;
    if (term.charge.paid_on == PaidOn::system_call && price.amount.value > 0)
      on_calls_only += term.charge.amount.value / price.amount.value;
  }
  amounts.other_entries = amounts.other_entries * std::max(1 - on_calls_only, 0.0);
  bill.add(CostPart::entry_and_exit, at_most(cost_of(amounts, PaidOn::entry, price.amount), busy.count()),
           std::move(terms));
}

void add_usage(Bill& bill, const Usage& usage, const Prices& prices) {
  const auto others = independent_product(from_calls_to_other_entries, usage.other_entries);
  const Amounts amounts{.calls = usage.calls,
                        .other_entries = others,
                        .refills = independent_product(usage.calls + others, usage.refills_per_entry),
                        .context_switches = usage.context_switches,
                        .kernel_code_seconds = usage.kernel_code_seconds,
                        .user_seconds = Estimate::exactly(usage.user.count())};
  bill.amounts.add(amounts);
  add_entries(bill, amounts, prices.entry, usage.busy);
  const auto add = [&](CostPart part, PaidOn paid_on, const Price& price, double most) {
    bill.add(part, at_most(cost_of(amounts, paid_on, price.amount), most),
             terms_of(part, price, amounts.of(paid_on).value));
  };
  add(CostPart::tlb_refill, PaidOn::refill, prices.refill, usage.user.count());
  add(CostPart::context_switch, PaidOn::context_switch, prices.context_switch, usage.busy.count());
  add(CostPart::kernel_code, PaidOn::kernel_code, usage.code_price, usage.kernel_code_seconds.high);
}

}  // namespace

Share share_of(const std::vector<Usage>& usages, const Prices& prices) {
  Bill bill;
  Seconds busy{};
  Estimate slowed;
  double code = 0;
  for (const auto& usage : usages) {
    add_usage(bill, usage, prices);
    busy += usage.busy;
    code += usage.kernel_code_seconds.value;
    slowed = slowed + at_most(usage.code_price.amount, 1) * usage.kernel_code_seconds.value;
  }
  Estimate whole;
  for (const auto& [part, seconds] : bill.seconds) whole = independent_sum(whole, seconds);

  // Should the parts come to more than there is, they all shrink.
  const double scale = 1 / std::max(busy.count(), whole.value);
  Share share{.ratio = at_most(whole * scale, 1),
              .terms = std::move(bill.terms),
              .on_calls = at_most(cost_of(bill.amounts, PaidOn::system_call, prices.entry.amount) * scale, 1)};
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
