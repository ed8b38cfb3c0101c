#include "model/kernel_time/account.hpp"

#include <cmath>

namespace model {
namespace {

constexpr double fewest_entering = 30;
constexpr double wander_of_entering = 0.1;  // Colder caches make it slower, so it also follows the load.

Change sum_of_independent(const Change& one, const Change& other) {
  const double value = one.value + other.value;
  return {value, value - std::hypot(one.value - one.low, other.value - other.low),
          value + std::hypot(one.high - one.value, other.high - other.value)};
}

Change opposite_of(const Change& change) { return {-change.value, -change.high, -change.low}; }

// Only a rise that is beyond doubt is put down to the workload.
std::optional<Change> part_of_more_calls(const Causes& causes, const Change& cpu, double named) {
  const auto& [before, after] = std::tie(causes.before, causes.after);
  if (std::min(before.entering, after.entering) < fewest_entering) return std::nullopt;
  const double calls = after.entering / after.samples / (before.entering / before.samples) * (1 + cpu.value);
  const double counting_variance = 1 / before.entering + 1 / after.entering;
  const double spread =
      std::exp(std::hypot(2 * std::sqrt(counting_variance), 2 * wander_of_entering, std::log(cpu.width()) / 2));
  if (!(calls / spread > 1)) return std::nullopt;
  const double in_calls = std::max(after.in_calls / after.samples - std::max(named, 0.0), 0.0);
  const auto part = [&](double times) { return in_calls * (1 - 1 / times); };
  return Change{part(calls), part(calls / spread), part(calls * spread)};
}

}  // namespace

Account account_of(const Causes& causes, const Change& cpu, bool null_call_is_unchanged) {
  const auto of_later_time = [](double change) { return change / (1 + change); };
  Account account{{of_later_time(cpu.value), of_later_time(cpu.low), of_later_time(cpu.high)}, causes.mitigations};
  for (const auto* list : {&causes.dearer, &causes.cheaper}) {
    for (const auto& cause : *list) {
      // What a mitigation may have slowed is in that mitigation's price already.
      const bool is_in_a_price = cause.is_mitigation != false && causes.level.has_other_mitigations == true;
      if (!is_in_a_price || !causes.mitigations) account.named = sum_of_independent(account.named, cause.size);
    }
  }
  if (null_call_is_unchanged && causes.level.has_other_mitigations == false && !causes.level.has_other_clock)
    account.more_calls = part_of_more_calls(causes, cpu, account.named.value);
  account.unexplained = account.whole;
  for (const auto& part : {account.mitigations, std::optional{account.named}, account.more_calls})
    account.unexplained = sum_of_independent(account.unexplained, opposite_of(part.value_or(Change{})));
  return account;
}

}  // namespace model
