#include "model/overhead/usage.hpp"

namespace model {
namespace {

// Real calls enter with colder caches than the null calls that calibrate them.
constexpr Estimate from_null_calls{1, 0.8, 1.1};
constexpr double rare_switches_per_call = 0.05;
constexpr double least_kernel_samples = 0.5;  // no program runs without the kernel
constexpr double most_code_pages = 32;
constexpr double pages_per_code_page = 2;
constexpr double fewest_compared = 20;
constexpr Estimate unknown_refills{0.5, 0, 2};
// A loop of null calls has at least this much of its time booked as system time. The rest is booked to the user.
constexpr double least_system_share_of_null_call = 0.25;
constexpr double longest_call_in_socket_calls = 20;
constexpr double least_on_same_page = 0.5;
constexpr double refill_error_factor = 4;
// Every sample adds this much weight, so that a service with none at the boundary or in the kernel still has a share.
constexpr double least_call_weight = 1e-3;
constexpr double least_event_weight = 0.01;
constexpr double most_system_time_per_call_time = 10;  // however many page faults there are
constexpr double fewest_to_learn_from = 50;
// System time may be nearly all copying, or nearly all entering and leaving.
constexpr Estimate code_share_of_system_time{0.8, 0.2, 1};

// Two standard deviations of a count of rare events. Seeing none does not mean that there were none.
Estimate counted(double count) {
  return {count, std::max(count - 2 * std::sqrt(count), 0.0), count + 2 * std::sqrt(count + 1) + 2};
}

// As many samples as the calls would have got if they had all been null calls.
Estimate null_call_samples(const Tally& tally, const Profile& profile, bool with_leaving) {
  const auto at_boundary = [&](const Tally& of) {
    return of[Place::entering] + (with_leaving ? of[Place::leaving] : 0);
  };
  const auto& null_calls = profile.null_calls;
  const double error = 2 / std::sqrt(at_boundary(null_calls));
  const auto calibration = Estimate{1, 1 / (1 + error), 1 + error} * (null_calls.count() / at_boundary(null_calls));
  auto samples = independent_product(independent_product(counted(at_boundary(tally)), calibration), from_null_calls);
  if (profile.sees_leaving()) {
    samples.high = std::max(samples.high, tally[Place::leaving] * null_calls.count() / null_calls[Place::leaving]);
  }
  return at_most(samples, tally.count());
}

// Leaving takes longer after a context switch, because the FPU is restored there. So it counts calls only where
// switches are rare, and otherwise just raises the top.
bool leaving_counts_calls(const Activity& activity, const Profile& profile, const Prices& prices) {
  if (!profile.sees_leaving() || !activity.has_counted(Event::context_switch)) return false;
  const auto all = activity.samples.total();
  const double calls =
      null_call_samples(all, profile, false).value / all.count() * (activity.samples.time / prices.null_call);
  return activity.events.at(Event::context_switch) < rare_switches_per_call * calls;
}

// A tight loop keeps being found on one page of code, and a database hardly ever twice.
Estimate refills_in(const Tally& tally) {
  if (tally.compared < fewest_compared) return unknown_refills;
  const double code_pages =
      std::min(tally.compared / std::max(tally.on_same_page, least_on_same_page), most_code_pages);
  const double refills = pages_per_code_page * (code_pages - 1) / probe::refill_pages;
  return {refills, refills / refill_error_factor, std::max(refill_error_factor * refills, 1.0)};
}

// Each service is weighted by its calls. Otherwise a neighbour's tight loop would hide how many pages a database uses.
Estimate refills_among(const std::vector<Tally>& services) {
  Estimate sum;
  double weights = 0;
  for (const auto& tally : services) {
    const double weight = tally[Place::entering] + least_call_weight * tally.count();
    sum = sum + refills_in(tally) * weight;
    weights += weight;
  }
  return sum * (1 / weights);
}

// Events are counted for the whole host, so each part takes its share of them by time.
void take_events(Usage& usage, const Activity& activity, double share, const Prices& prices) {
  const auto count_of = [&](Event event, Seconds least_each) {
    return activity.count_of(event, std::max(activity.system, longest_tick) / least_each);
  };
  // Only an interrupt of user code pays for entering the kernel.
  const double user_share = activity.capacity > Seconds{} ? std::min(usage.user / activity.capacity, 1.0) : 0;
  usage.other_entries = count_of(Event::page_fault, prices.page_fault) * share +
                        count_of(Event::interrupt, prices.socket_call) * user_share;
  usage.context_switches = count_of(Event::context_switch, prices.socket_call) * share;
}

Seconds period_of(const Samples& samples) {
  const double count = samples.total().count();
  return count > 0 ? samples.time / count : Seconds{};
}

// Returns nothing until the profiler has seen enough of the kernel.
std::optional<Tally> all_that_was_seen(const Activity& activity, const std::optional<Profile>& profile) {
  if (!profile || !profile->sees_entering() || activity.has_guests()) return std::nullopt;
  auto seen = profile->earlier;
  seen += activity.samples.total();
  return seen.in_kernel() >= fewest_to_learn_from ? std::optional{seen} : std::nullopt;
}

CodeSamples code_samples_of(const Tally& tally, const Profile& profile) {
  if (tally.count() <= 0) return {};
  return code_samples_in(tally, null_call_samples(tally, profile, false).value, profile);
}

// The samples move the value, so that it does not jump when they stop. The interval stays as wide as it was.
void move_to(Estimate& estimate, double value) {
  estimate = {value, std::min(estimate.low, value), std::max(estimate.high, value)};
}

double share_unsampled(const Samples& sampled, const Activity& activity) {
  if (sampled.services.empty()) return 1;
  return activity.partly_sampled ? std::max(1 - sampled.time / activity.busy, 0.0) : 0;
}

}  // namespace

SampledUsage::SampledUsage(const Activity& activity, const Profile& profile, const Prices& prices)
    : activity_{activity},
      profile_{profile},
      prices_{prices},
      all_{activity.samples.total()},
      leaving_counts_calls_{leaving_counts_calls(activity, profile, prices)} {}

Usage SampledUsage::of(const std::vector<Tally>& services) const {
  Tally tally;
  for (const auto& service : services) tally += service;
  const auto period = activity_.samples.time / all_.count();
  const auto null_calls = null_call_samples(tally, profile_, leaving_counts_calls_);
  const double in_null_calls = null_calls.value * profile_.null_calls[Place::kernel] / profile_.null_calls.count();
  const auto kernel = counted(std::max(tally[Place::kernel], least_kernel_samples));
  const auto beyond_null_calls = [&](double samples) { return std::max(samples - in_null_calls, 0.0); };
  const Estimate code{beyond_null_calls(kernel.value), beyond_null_calls(kernel.low), beyond_null_calls(kernel.high)};

  Usage usage{.busy = tally.count() * period,
              .user = tally[Place::user] * period,
              .calls = null_calls * (period / prices_.null_call),
              .kernel_code_seconds = at_most(code, tally.count()) * period.count(),
              .refills_per_entry = refills_among(services),
              .code_price = code_price(prices_, code_samples_in(tally, null_calls.value, profile_),
                                       code_samples_of(profile_.earlier, profile_), profile_)};
  const auto weight = [](const Tally& part) { return part.in_kernel() + least_event_weight * part.count(); };
  const double share = weight(tally) / weight(all_) * (1 - share_unsampled(activity_.samples, activity_));
  take_events(usage, activity_, share, prices_);
  return usage;
}

Usage unsampled_usage(const Samples& sampled, const Activity& activity, const std::optional<Profile>& profile,
                      const Prices& prices) {
  const double share = share_unsampled(sampled, activity);
  const auto busy = share * activity.busy;
  if (busy <= Seconds{}) return {};
  const auto system = std::clamp(activity.system - sampled.total().in_kernel() * period_of(sampled), Seconds{}, busy);
  Usage usage{
      .busy = busy, .user = busy - system, .refills_per_entry = unknown_refills, .code_price = code_price(prices)};
  take_events(usage, activity, share, prices);

  const auto system_seconds =
      at_most(counted(std::max(system / longest_tick, least_kernel_samples)) * longest_tick.count(), busy.count());
  const double in_faults = share * activity.count_of(Event::page_fault, 0).value * prices.page_fault.count();
  const auto in_calls = [&](double seconds) {
    return std::max(seconds - in_faults, seconds / most_system_time_per_call_time);
  };
  const double usual = in_calls(system_seconds.value) / prices.socket_call.count();
  // The time may be a few long calls, or nothing but null calls.
  const Estimate calls{
      usual, in_calls(system_seconds.low) / (longest_call_in_socket_calls * prices.socket_call.count()),
      std::max(usual, in_calls(system_seconds.high) / (least_system_share_of_null_call * prices.null_call.count()))};
  usage.calls = at_most(calls, busy / prices.null_call);
  const auto& code = code_share_of_system_time;
  usage.kernel_code_seconds = {code.value * system_seconds.value, code.low * system_seconds.low,
                               code.high * system_seconds.high};

  if (const auto seen = all_that_was_seen(activity, profile)) {
    const auto samples = code_samples_of(*seen, *profile);
    const double each = system_seconds.value / seen->in_kernel();
    const double in_null_calls = std::min(null_call_samples(*seen, *profile, false).value * each, busy.count());
    move_to(usage.calls, in_null_calls / prices.null_call.count());
    move_to(usage.kernel_code_seconds, samples.all * each);
    usage.code_price = code_price(prices, {}, samples, *profile);
  }
  return usage;
}

// The counts are those of read-only pgbench on a Zen 3 guest. Another database's may be half or double.
Usage typical_usage(const Prices& prices) {
  constexpr Estimate like_it{1, 0.5, 2};
  return {.busy = Seconds{1},
          .user = Seconds{0.5},
          .calls = like_it * 150'000,
          .kernel_code_seconds = like_it * 0.4,
          .refills_per_entry = unknown_refills,
          .context_switches = like_it * 60'000,
          .code_price = code_price(prices)};
}

}  // namespace model
