#include "model/overhead/kernel_code.hpp"

#include <functional>

#include "model/prices/thunk_fit.hpp"

namespace model {
namespace {

constexpr double fewest_calibration_marks = 10;
// We judge that code with interrupts off is slowed this much, relative to other kernel code. A guest spends some of
// that time in its hypervisor.
constexpr Estimate slowed_with_interrupts_off{0.7, 0.3, 1};
// Earlier work differs from this, so however long it was watched it counts for so many marks at most.
constexpr double most_earlier_marks = 50;
constexpr double least_known_share = 0.01;

// What a thunk costs on this CPU.
struct LossCurve {
  std::function<double(double)> loss_at;  // a share of marks
  Estimate doubt;                         // a factor on the added time

  [[nodiscard]] double slope() const {
    constexpr double few_marks = 1e-4;
    return loss_at(few_marks) / few_marks;
  }
};

std::optional<LossCurve> loss_curve_of(Thunk thunk, ReturnThunk kind, const Profile& profile) {
  const auto& replica = profile.thunk_trials[thunk].loss;
  const auto known = calibration_samples(thunk, profile);
  const double marks = known.marks[thunk];
  if (marks < fewest_calibration_marks || known.watched_for(thunk) < marks || replica.low <= 0) return std::nullopt;

  const auto& fitted = thunk == Thunk::returns ? thunk_fit.datagrams_under(kind) : thunk_fit.retpolines;
  const double counting = std::exp(2 / std::sqrt(marks));
  const auto doubt =
      independent_product(independent_product(fitted, as_added_time(replica)), {1, 1 / counting, counting});
  const auto loss_at = [=, usual = marks / known.watched_for(thunk)](double share) {
    return thunk == Thunk::returns ? thunk_fit.loss_to_returns(kind, replica.value, share / usual)
                                   : thunk_fit.loss_to_retpolines(replica.value, share / usual);
  };
  return LossCurve{loss_at, doubt * (1 / doubt.value)};
}

// The price so far is a prior, which enters as pseudo-counts: of marks, and of all samples. The narrower its interval
// is, the larger they are. Returns the part that rests on the samples, and the part that rests on the prior.
std::vector<Charge> posterior_of(const Charge& prior, Thunk thunk, const CodeSamples& own, const CodeSamples& earlier,
                                 const LossCurve& curve) {
  auto before = prior.amount;
  before.low = std::max(before.low, least_known_share * before.high);
  const double pseudo_marks = std::pow(4 / std::log(before.high / before.low), 2);
  const double pseudo_all = pseudo_marks * curve.slope() / before.value;
  const double earlier_weight = most_earlier_marks / (most_earlier_marks + earlier.marks[thunk]);
  const double marks = own.marks[thunk] + earlier_weight * earlier.marks[thunk];
  const double all = own.watched_for(thunk) + earlier_weight * earlier.watched_for(thunk);
  if (all <= 0) return {prior};

  const double trust = all / (all + pseudo_all);
  const double by_samples = trust * curve.loss_at(marks / all);
  const double loss = by_samples + (1 - trust) * before.value;
  const auto spread = [&](double Estimate::*end) {
    const double of_prior = std::log(as_added_time(before.*end) / as_added_time(before.value));
    return std::exp(
        std::hypot(of_prior * std::sqrt(pseudo_marks / (marks + pseudo_marks)), trust * std::log(curve.doubt.*end)));
  };
  const auto on_time = as_share(Estimate{1, 1 / spread(&Estimate::low), spread(&Estimate::high)} * as_added_time(loss));

  const double late = (own.late + earlier_weight * earlier.late) / (own.all + earlier_weight * earlier.all);
  const auto with_late = [&](double slowed) { return 1 - late + late * slowed; };
  const auto whole = independent_product(
      on_time, {with_late(slowed_with_interrupts_off.value), with_late(slowed_with_interrupts_off.low), 1});
  auto sampled = prior;
  auto rest = prior;
  sampled.amount = whole * (by_samples / loss);
  sampled.source = Source::this_host;
  sampled.rests_on = "Samples of the kernel, by what the thunk cost a replica";
  rest.amount = whole * (1 - by_samples / loss);
  return {sampled, rest};
}

bool is_from_reference(const Price& price) {
  return std::ranges::count(price.charges, Source::this_host, &Charge::source) > 0;
}

// Each mechanism's share is of the code as it would be without the others, so the shares multiply and do not add up.
// The cheapest keeps its own, and each dearer one takes its share of what is left.
Price compounded(Price price) {
  std::map<std::string, double> by_defence;
  for (const auto& charge : price.charges) by_defence[charge.defence()] += charge.amount.value;
  double sum = 0;
  double compound = 0;
  for (auto& charge : price.charges) {
    const std::pair own{by_defence.at(charge.defence()), charge.defence()};
    sum += charge.amount.value;
    for (const auto& [defence, share] : by_defence) {
      if (std::pair{share, defence} < own) charge.amount = charge.amount * (1 - share);
    }
    compound += charge.amount.value;
  }
  if (sum > 0) price.amount = price.amount * (compound / sum);
  return price;
}

}  // namespace

CodeSamples code_samples_in(const Tally& tally, double in_null_calls, const Profile& profile) {
  const auto& null_calls = profile.null_calls;
  const double as_many = in_null_calls / std::max(null_calls.count(), 1.0);
  CodeSamples samples{std::max(tally[Place::kernel] - as_many * null_calls[Place::kernel], 0.0)};
  samples.late = std::min(tally.late, samples.all);
  for (const auto thunk : {Thunk::retpoline, Thunk::returns}) {
    samples.marks[thunk] = std::min(std::max(tally.in_thunks[thunk] - as_many * null_calls.in_thunks[thunk], 0.0),
                                    samples.watched_for(thunk));
  }
  return samples;
}

CodeSamples calibration_samples(Thunk thunk, const Profile& profile) {
  if (thunk == Thunk::retpoline) {
    CodeSamples samples{profile.thunk_trials[thunk].samples};
    samples.marks[thunk] = profile.thunk_trials[thunk].in_thunk;
    return samples;
  }
  const auto& null_calls = profile.null_calls;
  const double calls =
      profile.datagrams[Place::entering] * null_calls.count() / std::max(null_calls[Place::entering], 1.0);
  return code_samples_in(profile.datagrams, calls, profile);
}

Price code_price(const Prices& prices) {
  return is_from_reference(prices.kernel_code) ? prices.kernel_code : compounded(prices.kernel_code);
}

Price code_price(const Prices& prices, const CodeSamples& own, const CodeSamples& earlier, const Profile& profile) {
  if (is_from_reference(prices.kernel_code)) return prices.kernel_code;
  auto unsampled = prices.kernel_code.amount;
  Price result;
  for (auto charge : prices.kernel_code.charges) {
    const auto thunk = base::named<Thunk>(charge.mechanism);
    auto curve = thunk ? loss_curve_of(*thunk, prices.return_thunk, profile) : std::nullopt;
    // Most of a retpoline's cost lands in the function that it calls, which only the registers show.
    if (thunk == Thunk::retpoline && profile.has_symbols && !profile.sees_indirect_calls) {
      charge.rests_on = "The price list. Samples would understate it, as the kernel's registers were not seen";
      curve.reset();
    }
    if (!curve || charge.amount.value <= 0 || charge.amount.high <= charge.amount.low) {
      result.charges.push_back(charge);
      continue;
    }
    Estimate whole;
    for (const auto& part : posterior_of(charge, *thunk, own, earlier, *curve)) {
      result.charges.push_back(part);
      whole = whole + part.amount;
    }
    result.amount = independent_sum(result.amount, whole);
    for (const auto end : {&Estimate::value, &Estimate::low, &Estimate::high})
      unsampled.*end = std::max(unsampled.*end - charge.amount.*end, 0.0);
  }
  result.amount = independent_sum(result.amount, unsampled);
  return compounded(std::move(result));
}

}  // namespace model
