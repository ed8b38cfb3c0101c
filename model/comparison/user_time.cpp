#include "model/comparison/user_time.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"

namespace model {
namespace {

constexpr double first_blocks = 3;

std::optional<double> user_time_at(Date date, const Intervals& bins) {
  const auto next = std::ranges::upper_bound(bins, date, {}, &Interval::start);
  if (next == bins.begin() || date >= std::prev(next)->end()) return std::nullopt;
  const auto user = (*std::prev(next))[Series::user];
  return user > 0 ? user : std::nullopt;
}

// Traffic repeats by the week. Where that week's hour is missing, the same hour of the other days stands in.
std::optional<double> usual_user_time(Date date, const Period& before) {
  for (const Seconds rhythm : {Seconds{std::chrono::weeks{1}}, Seconds{std::chrono::days{1}}}) {
    std::vector<double> found;
    for (auto then = date - rhythm; then >= before.span.from; then -= rhythm) {
      if (const auto user = user_time_at(then, before.bins)) found.push_back(*user);
    }
    if (!found.empty()) return base::middle_of(std::move(found));
  }
  return std::nullopt;
}

std::optional<double> step_until(Date end, const Periods& periods) {
  std::vector<double> steps;
  for (const auto& bin : periods.after.bins) {
    if (bin.start >= end) break;
    const auto user = bin[Series::user];
    const auto usual = usual_user_time(bin.start + bin.length / 2, periods.before);
    if (user > 0 && usual) steps.push_back(std::log(*user / *usual));
  }
  return steps.empty() ? std::nullopt : std::optional{base::middle_of(std::move(steps))};
}

}  // namespace

double user_time_step(const Periods& periods) {
  const auto& after = periods.after.span;
  // Windows of under a day share no hour of the day, which leaves the plain means.
  const double whole = step_until(after.to, periods).value_or(std::log(periods.ratio(Series::user).value()));
  const double at_first = step_until(after.from + first_blocks * periods.block, periods).value_or(0);
  return std::abs(at_first) > std::abs(whole) ? at_first : whole;
}

}  // namespace model
