#include "model/overhead/kernel_code.hpp"

namespace model {
namespace {

// These were fitted to Linux's own code on one CPU; see docs/method.md.
// For the time that each takes without thunks, the replica returns far more often than a loop of datagrams.
constexpr double from_replica_to_datagrams = 0.37;
constexpr double share_paid_under_its = 0.6;
// How far a workload's loss may be from what its samples say. Only where every return is mispredicted does one cost
// about as much as another.
constexpr Estimate with_safe_ret{1, 0.7, 1.45};
constexpr Estimate with_other_thunks{1, 0.3, 2.4};
constexpr Estimate with_retpolines_alone{1, 0.3, 8};
constexpr double fewest_in_thunk = 10;
// We judge that code with interrupts off is slowed this much, relative to other kernel code. A guest spends some of
// that time in its hypervisor.
constexpr Estimate slowed_with_interrupts_off{0.7, 0.3, 1};
// Earlier work differs from this, so however long it was watched it counts for so many samples in a thunk at most.
constexpr double most_earlier_in_thunk = 50;
constexpr double least_known_share = 0.01;

// The price so far is a prior, which enters as pseudo-counts: of samples found in the thunk, and of all samples.
// The narrower its interval is, the larger they are. Their ratio gives that price.
std::vector<Charge> posterior_of(const Charge& prior, Thunk thunk, const CodeSamples& own, const CodeSamples& earlier,
                                 const Estimate& factor) {
  const auto& [value, low, high] = prior.amount;
  const double pseudo_found = std::pow(4 / std::log(high / std::max(low, least_known_share * high)), 2);
  const double pseudo_all = pseudo_found * factor.value / value;
  const double earlier_weight = most_earlier_in_thunk / (most_earlier_in_thunk + earlier.in_thunks[thunk]);
  const double found = own.in_thunks[thunk] + earlier_weight * earlier.in_thunks[thunk];
  const double all = own.on_time() + earlier_weight * earlier.on_time();

  const double trust = all / (all + pseudo_all);
  const double share = factor.value * (found + pseudo_found) / (all + pseudo_all);
  const auto bias = factor * (1 / factor.value);
  const auto end = [&](double of_bias) {
    return std::exp(std::hypot(2 / std::sqrt(found + pseudo_found), trust * std::log(of_bias)));
  };
  const double late = (own.late + earlier_weight * earlier.late) / (own.all + earlier_weight * earlier.all);
  const auto with_late = [&](double slowed) { return 1 - late + late * slowed; };
  const auto whole =
      independent_product({share, share / end(bias.low), share * end(bias.high)},
                          {with_late(slowed_with_interrupts_off.value), with_late(slowed_with_interrupts_off.low), 1});
  auto sampled = prior;
  auto rest = prior;
  sampled.amount = whole * trust;
  sampled.source = Source::this_host;
  sampled.rests_on = "Samples of the kernel, by what the thunk cost a replica";
  rest.amount = whole * (1 - trust);
  return {sampled, rest};
}

}  // namespace

CodeSamples code_samples_in(const Tally& tally, double in_null_calls, const Profile& profile) {
  const auto& null_calls = profile.null_calls;
  const double as_many = in_null_calls / std::max(null_calls.count(), 1.0);
  CodeSamples samples{std::max(tally[Place::kernel] - as_many * null_calls[Place::kernel], 0.0)};
  samples.late = std::min(tally.late, samples.all);
  for (const auto thunk : base::all_of<Thunk>()) {
    samples.in_thunks[thunk] =
        std::clamp(tally.in_thunks[thunk] - as_many * null_calls.in_thunks[thunk], 0.0, samples.on_time());
  }
  return samples;
}

Estimate datagram_loss(Estimate replica_loss, ReturnThunk kind) {
  const double scale = from_replica_to_datagrams * (kind == ReturnThunk::its ? share_paid_under_its : 1);
  for (auto* end : {&replica_loss.value, &replica_loss.low, &replica_loss.high})
    *end = scale * *end / (scale * *end + 1 - *end);
  return replica_loss;
}

std::optional<Estimate> thunk_factor(Thunk thunk, ReturnThunk kind, const Profile& profile) {
  auto [loss, samples, in_thunk] = profile.thunk_trials[thunk];
  auto doubt = kind == ReturnThunk::safe_ret ? with_other_thunks : with_retpolines_alone;
  if (thunk == Thunk::returns) {
    const auto& datagrams = profile.datagrams;
    const auto& null_calls = profile.null_calls;
    const double calls = datagrams[Place::entering] * null_calls.count() / std::max(null_calls[Place::entering], 1.0);
    const auto code = code_samples_in(datagrams, calls, profile);
    std::tie(samples, in_thunk) = std::pair{code.on_time(), code.in_thunks[thunk]};
    loss = datagram_loss(loss, kind);
    doubt = kind == ReturnThunk::safe_ret ? with_safe_ret : with_other_thunks;
  }
  if (in_thunk < fewest_in_thunk || loss.low <= 0) return std::nullopt;
  const double error = std::exp(2 / std::sqrt(in_thunk));
  return independent_product(independent_product(loss, doubt), Estimate{1, 1 / error, error} * (samples / in_thunk));
}

Price sampled_code_price(const Prices& prices, const CodeSamples& own, const CodeSamples& earlier,
                         const Profile& profile) {
  auto price = prices.kernel_code;
  Price result;
  for (const auto& charge : price.charges) {
    const auto thunk = base::named<Thunk>(charge.mechanism);
    const bool is_by_reference = charge.source == Source::this_host;
    const auto factor = thunk && !is_by_reference ? thunk_factor(*thunk, prices.return_thunk, profile) : std::nullopt;
    if (!factor || charge.amount.value <= 0 || charge.amount.high <= charge.amount.low || own.all + earlier.all <= 0) {
      result.charges.push_back(charge);
      continue;
    }
    const auto parts = posterior_of(charge, *thunk, own, earlier, *factor);
    result.charges.insert(result.charges.end(), parts.begin(), parts.end());
    result.amount = independent_sum(result.amount, parts[0].amount + parts[1].amount);
    for (const auto end : {&Estimate::value, &Estimate::low, &Estimate::high})
      price.amount.*end = std::max(price.amount.*end - charge.amount.*end, 0.0);
  }
  result.amount = independent_sum(result.amount, price.amount);
  return result;
}

}  // namespace model
