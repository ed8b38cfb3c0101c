#include "model/history/epoch.hpp"

#include <algorithm>

namespace model {
namespace {

struct Stamp {
  Date* date;
  Seconds length;
};

// The positions of the longest subsequence whose dates never fall.
std::vector<std::size_t> longest_ordered_run(const std::vector<Stamp>& stamps) {
  std::vector<std::size_t> best_ends;  // of a run of each length
  std::vector<std::size_t> previous(stamps.size());
  for (std::size_t index = 0; index < stamps.size(); ++index) {
    const auto place = std::ranges::upper_bound(best_ends, *stamps[index].date, {},
                                                [&](std::size_t end) { return *stamps[end].date; });
    if (place != best_ends.begin()) previous[index] = *(place - 1);
    if (place == best_ends.end()) {
      best_ends.push_back(index);
    } else {
      *place = index;
    }
  }
  for (auto length = best_ends.size(); length > 1; --length) best_ends[length - 2] = previous[best_ends[length - 1]];
  return best_ends;
}

}  // namespace

bool Epoch::go_on_with(const Epoch& next) {
  if (level.differs_from(next.level)) return false;
  level.learn(next.level);
  if (next.floor) floor = next.floor;
  return true;
}

void extend(History& history, const History& more) {
  for (const auto& epoch : more) {
    if (history.empty() || !history.back().go_on_with(epoch)) {
      history.push_back(epoch);
    } else {
      std::ranges::copy(epoch.intervals, std::back_inserter(history.back().intervals));
    }
  }
}

History with_dates_in_order(History history) {
  std::vector<Stamp> stamps;
  for (auto& epoch : history) {
    stamps.push_back({&epoch.start, {}});
    for (auto& interval : epoch.intervals) stamps.push_back({&interval.start, interval.length});
  }

  // A wrong clock is usually put right while we run, so what it dated ends where the next good date begins.
  std::size_t next = 0;
  auto earliest = Date::min();
  for (const auto good : longest_ordered_run(stamps)) {
    for (auto index = good; index > next; --index) {
      *stamps[index - 1].date = std::max(*stamps[index].date - stamps[index - 1].length, earliest);
    }
    earliest = *stamps[good].date;
    next = good + 1;
  }
  for (; next < stamps.size(); ++next) *stamps[next].date = *stamps[next - 1].date + stamps[next - 1].length;
  return history;
}

bool has_dates_in_order(const History& history) {
  std::vector<Date> dates;
  for (const auto& epoch : history) {
    dates.push_back(epoch.start);
    for (const auto& interval : epoch.intervals) dates.push_back(interval.start);
  }
  return std::ranges::is_sorted(dates);
}

Date end_of(const Epoch& epoch) { return epoch.intervals.empty() ? epoch.start : epoch.intervals.back().end(); }

std::vector<std::string> changes_at(const History& history, std::size_t index) {
  return index == 0 ? std::vector<std::string>{} : changes_between(history[index - 1].level, history[index].level);
}

std::vector<Reference> floors_in(const History& history) {
  std::vector<Reference> floors;
  for (const auto& epoch : history) {
    if (epoch.floor) floors.emplace_back(*epoch.floor).is_own = true;
  }
  return floors;
}

}  // namespace model
