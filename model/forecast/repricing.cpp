#include "model/forecast/repricing.hpp"

#include "model/prices/price_list.hpp"
#include "model/prices/thunk_fit.hpp"
#include "model/snapshot.hpp"

namespace model {
namespace {

constexpr double least_time_left = 0.02;
constexpr Estimate cycles_on_another_cpu{1, 0.7, 1.4};

std::vector<Charge> charges_on(const PricedHost& host, const Defences& defences) {
  const auto costs = published_costs(defences, host.processor, host.timings);
  std::vector<Charge> charges;
  for (const auto* place : {&costs.entry_cycles, &costs.switch_cycles, &costs.code_share})
    charges.insert(charges.end(), place->active.begin(), place->active.end());
  if (defences.mechanisms.active.contains(Mechanism::pti)) charges.push_back(costs.refill_cycles);
  return charges;
}

std::set<std::string> defences_among(const std::vector<Charge>& charges) {
  std::set<std::string> names;
  for (const auto& charge : charges) names.insert(charge.defence());
  return names;
}

// Published figures are of other CPUs and the replica is other code, so the interval holds both.
Estimate added_to_code(const Charge& charge, const PricedHost& host, ReturnThunk kind) {
  const auto published = as_added_time(charge.amount);
  const auto& losses = host.replica_losses;
  std::optional<Estimate> replayed;
  if (charge.mechanism == base::name_of(Mechanism::retpoline) && losses.retpolines) {
    replayed = independent_product(as_added_time(*losses.retpolines), thunk_fit.retpolines_in_any_work);
  } else if (charge.mechanism == base::name_of(Mechanism::return_thunk) && losses.returns.contains(kind)) {
    const auto& [value, low, high] = losses.returns.at(kind);
    const auto added = [&](double loss) { return thunk_fit.added_to_datagrams(kind, loss); };
    replayed = independent_product({added(value), added(low), added(high)}, thunk_fit.returns_in_any_work);
  }
  if (!replayed) return published;
  return {(published.value + replayed->value) / 2, std::min(published.low, replayed->low),
          std::max(published.high, replayed->high)};
}

Amounts with_code_changed_by(double seconds, Amounts amounts) {
  auto& code = amounts.kernel_code_seconds;
  if (code.value > 0) code = code * std::max(1 + seconds / code.value, 0.0);
  return amounts;
}

// In seconds, for each second of the CPU time that `amounts` are for.
std::map<std::string, Paid> bill_for(const std::vector<Charge>& charges, Amounts amounts, Seconds cycle,
                                     const PricedHost& host, ReturnThunk kind) {
  std::map<std::string, Paid> bill;
  for (const auto& charge : charges) {
    const bool slows_code = charge.paid_on == PaidOn::kernel_code;
    const auto price = slows_code ? added_to_code(charge, host, kind) : charge.amount * cycle.count();
    const auto cost = cost_of(amounts, charge.paid_on, price);
    auto& paid = bill[charge.defence()];
    if (slows_code) {
      // Slow-downs multiply, as they do in the live figure.
      paid.in_kernel_code += cost.value;
      amounts = with_code_changed_by(cost.value, amounts);
    }
    paid.all = independent_sum(paid.all, cost);
  }
  return bill;
}

Paid total_of(const std::map<std::string, Paid>& bill) {
  Paid total;
  for (const auto& [defence, paid] : bill) total = {total.all + paid.all, total.in_kernel_code + paid.in_kernel_code};
  return total;
}

// A part is also the whole without the rest, which bounds it well where the rest is small.
Estimate part_of(const Estimate& whole, const Estimate& part, const Estimate& rest) {
  if (rest.high == 0) return whole;
  const double value = std::min(part.value, whole.value);
  return {value, std::min(std::max(part.low, whole.low - rest.high), std::min(value, whole.low)),
          std::clamp(part.high, value, std::max(whole.high - rest.low, value))};
}

// The three arguments are shares of today's CPU time, and each rests on different evidence.
Cost cost_from(const Estimate& kept, const Estimate& removed, const Estimate& added) {
  const auto ratio = [](double stays, double goes, double comes) {
    return (stays + comes) / (std::max({1 - goes, stays, least_time_left}) + comes);
  };
  const double value = ratio(kept.value, removed.value, added.value);
  const auto spread = [&](double Estimate::*end) {
    return std::hypot(ratio(kept.*end, removed.value, added.value) - value,
                      ratio(kept.value, removed.*end, added.value) - value,
                      ratio(kept.value, removed.value, added.*end) - value);
  };
  const double saved = removed.value - added.value;
  return {at_most({value, std::max(value - spread(&Estimate::low), 0.0), value + spread(&Estimate::high)}, 1),
          {saved, saved - std::hypot(removed.value - removed.low, added.high - added.value),
           saved + std::hypot(removed.high - removed.value, added.value - added.low)}};
}

bool turns_ssbd_on(const Defences& before, const Defences& after) {
  return after.mechanisms.active.contains(Mechanism::ssbd_always) &&
         !before.mechanisms.active.contains(Mechanism::ssbd_always);
}

Cost cost_with(const Demand& demand, const PricedHost& host, const Defences& after) {
  const auto present = defences_among(charges_on(host, host.defences));
  auto charges = charges_on(host, after);
  auto lasting = defences_among(charges);
  std::erase_if(lasting, [&](const std::string& defence) { return !present.contains(defence); });
  // Safe RET hides much of what a retpoline costs, so without it retpolines are priced afresh.
  if (host.defences.thunks.returns == ReturnThunk::safe_ret && after.thunks.returns != ReturnThunk::safe_ret)
    lasting.erase(price::retpoline_code.defence());

  std::map<std::string, Paid> staying;
  std::map<std::string, Paid> going;
  for (const auto& [defence, paid] : demand.paid) {
    // What could not be put down to a defence stays until the last of them goes.
    const bool stays = present.contains(defence) ? lasting.contains(defence) : !after.is_unmitigated();
    (stays ? staying : going)[defence] = paid;
  }
  auto kept = part_of(demand.overhead, total_of(staying).all, total_of(going).all);
  if (!after.mechanisms.undecided.empty()) kept.high = demand.overhead.high;
  const auto removed =
      going.empty() ? Estimate{} : part_of(demand.overhead, total_of(going).all, total_of(staying).all);

  std::erase_if(charges, [&](const Charge& charge) { return lasting.contains(charge.defence()); });
  const auto* call = host.timings.fastest(probe::syscall);
  const auto amounts = with_code_changed_by(-total_of(going).in_kernel_code, demand.amounts);
  auto added =
      total_of(bill_for(charges, amounts, cycle_of(call != nullptr ? *call : Timing{}), host, after.thunks.returns))
          .all;
  if (turns_ssbd_on(host.defences, after)) added = independent_sum(added, price::ssbd_added_time * (1 - removed.value));
  return cost_from(kept, removed, added);
}

}  // namespace

PricedHost PricedHost::from(const Snapshot& snapshot) {
  return {snapshot.defences.value(), snapshot.processor.value(), snapshot.timings.value(), snapshot.replica_losses};
}

Cost cost_after(const Demand& demand, const PricedHost& host, const std::vector<Defences>& possible) {
  std::optional<Cost> all;
  const auto take_in = [&](auto& whole, const auto& one) {
    whole = {whole.value + one.value, std::min(whole.low, one.low), std::max(whole.high, one.high)};
  };
  for (const auto& defences : possible) {
    auto cost = cost_with(demand, host, defences);
    cost.overhead.value /= static_cast<double>(possible.size());
    cost.saving.value /= static_cast<double>(possible.size());
    if (all) {
      take_in(all->overhead, cost.overhead);
      take_in(all->saving, cost.saving);
    } else {
      all = cost;
    }
  }
  return all.value();
}

Demand moved_to(const PricedHost& other, const Demand& demand, Seconds cycle) {
  const auto bare = with_code_changed_by(-total_of(demand.paid).in_kernel_code, demand.amounts);
  auto bill = bill_for(charges_on(other, other.defences), bare, cycle, other, other.defences.thunks.returns);
  for (auto& [defence, paid] : bill) paid.all = independent_product(paid.all, cycles_on_another_cpu);
  const auto added = total_of(bill);
  const double time = std::max(1 - demand.overhead.value, least_time_left) + added.all.value;

  Demand moved{demand.elapsed, demand.busy * time, {}, cost_from({}, demand.overhead, added.all).overhead};
  moved.amounts.add(with_code_changed_by(added.in_kernel_code, bare), 1 / time);
  for (const auto& [defence, paid] : bill) moved.paid[defence] = {paid.all * (1 / time), paid.in_kernel_code / time};
  return moved;
}

}  // namespace model
