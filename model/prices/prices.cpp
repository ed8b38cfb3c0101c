#include "model/prices/prices.hpp"

namespace model {
namespace {

constexpr double calls_per_round_trip = 4;
// A workload runs other kernel code than the probe does, so its price may differ by this factor.
constexpr Estimate from_probe_to_workload{1, 0.6, 1.4};
// Where a probe is off, its operation is taken to cost this many null calls.
constexpr double usual_socket_call = 5;
constexpr double usual_page_fault = 3;
constexpr double most_refill_over_probe = 1.5;

constexpr auto by_reference = "The probe's time above that of the reference";

Price as_published(const Expected& expected, double unit) {
  Price price{(expected.sum() + Estimate{0, 0, expected.undecided_high}) * unit, expected.active};
  for (auto& charge : price.charges) charge.amount = charge.amount * unit;
  return price;
}

// Splits an amount that was found as a whole among the mechanisms, in the proportions that are expected.
Price split_as(const Estimate& amount, const Expected& expected, Source source, std::string_view rests_on) {
  const double whole = expected.sum().value;
  if (whole <= 0) return {amount, {{unsplit, "", PaidOn::entry, amount, source, rests_on}}};
  Price price{amount, expected.active};
  for (auto& charge : price.charges) {
    charge = {charge.mechanism, charge.variant, charge.paid_on, amount * (charge.amount.value / whole),
              source,           rests_on};
  }
  return price;
}

Price entry_price(const ProbeCost& cost, const Estimate& seconds, const Expected& expected) {
  if (cost.basis != Basis::modelled) return split_as(seconds, expected, Source::this_host, by_reference);
  if (!cost.is_sum_of_parts)
    return split_as(seconds, expected, Source::published, "The null call's time above its published floor");
  return {seconds, as_published(expected, seconds.value / expected.sum().value).charges};
}

// The round trip without its entries and exits, which leaves a long stretch of ordinary kernel code.
std::optional<Timing> kernel_code_in(const Timing* round_trip, const Timing* call) {
  if (round_trip == nullptr || call == nullptr) return std::nullopt;
  auto code = *round_trip;
  code.typical -= calls_per_round_trip * call->typical;
  code.quiet -= calls_per_round_trip * call->quiet;
  if (code.typical <= Seconds{} || code.quiet <= Seconds{}) return std::nullopt;
  return code;
}

std::optional<Estimate> code_slow_down(const Timings& timings, const Baseline& baseline) {
  const auto now = kernel_code_in(timings.fastest(probe::tcp_round_trip), timings.fastest(probe::syscall));
  const auto then = kernel_code_in(baseline.unmitigated(probe::tcp_round_trip), baseline.unmitigated(probe::syscall));
  if (!now || !then) return std::nullopt;
  const auto share = share_above(*now, *then, baseline.margin());
  if (share.high == 0) return std::nullopt;  // the reference was slower, so it tells nothing
  return share;
}

Price unsampled_code_price(const std::optional<Estimate>& slow_down, const Baseline& baseline) {
  const auto& expected = baseline.published.code_share;
  if (!slow_down) return as_published(expected, 1);
  return split_as(independent_product(baseline.explained(*slow_down, expected, 1), from_probe_to_workload), expected,
                  Source::this_host, by_reference);
}

Price switch_price(const Timings& timings, const std::optional<Estimate>& slow_down, const Baseline& baseline,
                   double cycle) {
  const auto& expected = baseline.published.switch_cycles;
  const auto* now = timings.fastest(probe::context_switch);
  const auto* then = baseline.unmitigated(probe::context_switch);
  if (now == nullptr || then == nullptr || !slow_down) return as_published(expected, cycle);

  const auto whole = share_above(*now, *then, baseline.margin());
  const auto beyond_code = [&](double share) { return std::max(share - slow_down->value, 0.0) * now->typical.count(); };
  const Estimate extra{beyond_code(whole.value), beyond_code(whole.low), beyond_code(whole.high)};
  return split_as(baseline.explained(extra, expected, cycle), expected, Source::this_host, by_reference);
}

Price refill_price(const Timings& timings, const Baseline& baseline, double cycle) {
  const auto& mechanisms = baseline.defences->mechanisms;
  const bool has_pti = mechanisms.active.contains(Mechanism::pti);
  if (!has_pti && !mechanisms.undecided.contains(Mechanism::pti)) return {};

  auto charge = baseline.published.refill_cycles;
  auto& amount = charge.amount = charge.amount * cycle;
  if (const auto* now = timings.fastest(probe::tlb_refill)) {
    amount = {now->typical.count(), now->quiet.count(), most_refill_over_probe * now->typical.count()};
    charge.source = Source::this_host;
    charge.rests_on = "The tlb_refill probe";
  }
  if (!has_pti) return {{0, 0, amount.high}};
  return {amount, {charge}};
}

Seconds typical_of(const Timing* timing, Seconds otherwise) { return timing != nullptr ? timing->typical : otherwise; }

}  // namespace

std::optional<Prices> prices_of(const Timings& timings, const std::map<std::string, ProbeCost>& costs,
                                const Baseline& baseline) {
  if (!baseline.defences || !costs.contains(probe::syscall)) return std::nullopt;
  const auto& call_cost = costs.at(probe::syscall);
  const auto& published = baseline.published;
  const bool prices_others = call_cost.basis != Basis::modelled && baseline.lacks_published_costs();
  const bool prices_something = !published.entry_cycles.active.empty() || !published.switch_cycles.active.empty() ||
                                !published.code_share.active.empty();
  if (!prices_something && !prices_others && !baseline.defences->cost_nothing()) return std::nullopt;

  const auto& call = *timings.fastest(probe::syscall);
  const double cycle = cycle_of(call).count();
  const auto slow_down = code_slow_down(timings, baseline);
  const Estimate above_floor{0, 0, 1 - call_cost.floor_seconds.low / call.typical.count()};
  // No kernel code is slowed by more than the call that is nearly all entering and leaving.
  const bool code_unpriced = prices_others && !slow_down;
  return Prices{.basis = call_cost.basis,
                .entry = entry_price(call_cost, call_cost.overhead.value_or(above_floor) * call.typical.count(),
                                     published.entry_cycles),
                .refill = refill_price(timings, baseline, cycle),
                .context_switch = switch_price(timings, slow_down, baseline, cycle),
                .kernel_code = code_unpriced ? Price{above_floor} : unsampled_code_price(slow_down, baseline),
                .return_thunk = baseline.defences->thunks.returns,
                .kernel_code_unpriced = code_unpriced,
                .null_call = call.typical,
                .socket_call = typical_of(timings.fastest(probe::tcp_round_trip),
                                          calls_per_round_trip * usual_socket_call * call.typical) /
                               calls_per_round_trip,
                .page_fault = typical_of(timings.fastest(probe::page_fault), usual_page_fault * call.typical)};
}

std::set<std::string> unpriced_in(const Defences& defences, const std::optional<Prices>& prices) {
  auto unpriced = defences.opaque;
  for (const auto mechanism : defences.mechanisms.active) {
    const bool slows_user_code = mechanism == Mechanism::stibp_always || mechanism == Mechanism::ssbd_always;
    if (slows_user_code || !prices) unpriced.emplace(base::name_of(mechanism));
  }
  if (!prices || prices->basis == Basis::modelled) {
    unpriced.insert(defences.mechanisms.others.begin(), defences.mechanisms.others.end());
  }
  for (const auto& charge : prices ? prices->entry.charges : std::vector<Charge>{})
    unpriced.erase(std::string{charge.mechanism});
  if (prices && prices->kernel_code_unpriced) unpriced.emplace("kernel_code");
  return unpriced;
}

}  // namespace model
