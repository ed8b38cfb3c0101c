#include "exporter/history/repeats.hpp"

#include <algorithm>
#include <span>

namespace exporter {
namespace {

constexpr base::Seconds longest_repeat = std::chrono::days{2};
constexpr base::Seconds longest_break{60};
constexpr double longest_correction = 1.25;  // of the step back, which the time of a reboot has shortened

struct Record {
  model::Interval* interval;
  const model::PatchLevel* level;
};
using Records = std::span<const Record>;

bool follows(const Record& next, const Record& last) {
  return std::chrono::abs(next.interval->start - last.interval->end()) <= longest_break;
}

// Whether the first break in `records` undoes a step back of the clock.
bool is_put_right(Records records, base::Seconds step_back) {
  if (step_back <= longest_break) return false;
  const auto before = std::ranges::adjacent_find(records, [](auto one, auto next) { return !follows(next, one); });
  if (before == records.end()) return false;
  const auto jump = std::next(before)->interval->start - before->interval->end();
  return jump >= step_back - longest_break && jump <= step_back * longest_correction;
}

// The records at the front of `rest` that repeat the time up to the end of `last`. The last may go on beyond it.
Records repeat_in(Records rest, const Record& last, base::Date unbroken_since) {
  const auto start = rest.front().interval->start;
  const auto end = last.interval->end();
  if (start >= last.interval->start || start < std::max(end - longest_repeat, unbroken_since - longest_break))
    return {};
  std::size_t count = 1;
  while (count < rest.size() && rest[count - 1].interval->end() < end && follows(rest[count], rest[count - 1])) ++count;

  // Two records of one moment agree on the patch level. Otherwise it was the clock that went back.
  const auto& meeting = rest[count - 1];
  const bool is_same_moment =
      meeting.interval->end() + longest_break >= end && !meeting.level->differs_from(*last.level);
  return rest.first(is_same_moment && !is_put_right(rest, end - start) ? count : 0);
}

// Gives each repeated interval the length 0, or cuts it to its new part. False if there was none.
bool cut_repeats(model::History& history) {
  std::vector<Record> records;
  for (auto& epoch : history) {
    for (auto& interval : epoch.intervals) records.push_back({&interval, &epoch.level});
  }
  bool has_cut = false;
  auto unbroken_since = records.empty() ? base::Date{} : records.front().interval->start;
  for (std::size_t last = 0, next = 1; next < records.size();) {
    const auto repeat = repeat_in(Records{records}.subspan(next), records[last], unbroken_since);
    if (repeat.empty() && !follows(records[next], records[last])) unbroken_since = records[next].interval->start;
    const auto end = records[last].interval->end();
    for (const auto& record : repeat) {
      record.interval->length = std::max(record.interval->end() - end, base::Seconds{});
      record.interval->start = end;
      has_cut = true;
    }
    next += std::max<std::size_t>(repeat.size(), 1);
    if (records[next - 1].interval->length > base::Seconds{}) last = next - 1;
  }
  return has_cut;
}

}  // namespace

model::History without_repeats(model::History history) {
  if (!cut_repeats(history)) return history;

  // A change at run time was recorded twice as well, and would read as a rollback and a second patch.
  model::History once;
  for (auto& epoch : history) {
    const auto cut =
        std::erase_if(epoch.intervals, [](const model::Interval& one) { return one.length == base::Seconds{}; });
    if (cut == 0 || !epoch.intervals.empty()) model::extend(once, {epoch});
  }
  return once;
}

}  // namespace exporter
