#include "model/history/journal.hpp"

#include <algorithm>
#include <utility>

#include "model/history/recording.hpp"

namespace model {
namespace {

constexpr std::size_t floors_kept = 60;
constexpr Seconds timer_slack{5};

PatchLevel level_in(const Snapshot& snapshot) {
  return patch_level_of(snapshot.kernel, snapshot.processor, snapshot.vulnerabilities);
}

// The newest, with each probe's middle timing of them all.
Reference middle_of(const std::deque<Reference>& floors) {
  std::map<std::string, std::vector<Timing>> timings;
  for (const auto& floor : floors) {
    for (const auto& [name, timing] : floor.probes) timings[name].push_back(timing);
  }
  auto middle = floors.back();
  for (auto& [name, all] : timings) {
    std::ranges::sort(all, {},
                      [](const Timing& one) { return one.quiet / one.cycle_when_quiet().value_or(Seconds{1}); });
    middle.probes[name] = all[(all.size() - 1) / 2];
  }
  return middle;
}

}  // namespace

Journal::Journal(Snapshot first, Date now)
    : last_{std::move(first)}, last_date_{now}, unsaved_{Epoch{now, level_in(last_)}} {}

void Journal::add(Snapshot snapshot, Date now, const KernelProfile& samples, bool ends_profile) {
  const auto so_far = profile_.span;
  (profile_ += samples).bound();
  profile_.span = so_far;
  if (snapshot.taken_at <= last_.taken_at) return;
  auto interval = interval_between(last_, snapshot, std::exchange(last_date_, now));
  const auto level = level_in(snapshot);
  profile_.span += interval.length;
  if (ends_profile || level.differs_from(level_in(last_))) {
    if (auto ended = std::exchange(profile_, {}); ended.busy > 0) interval.profile = keep_profile(std::move(ended));
  }
  last_ = std::move(snapshot);
  if (unconfirmed_) {
    unconfirmed_->intervals.push_back(interval);
  } else {
    keep({interval});
  }

  if (unconfirmed_ && level.differs_from(unconfirmed_->level)) close();
  if (unconfirmed_) {
    unconfirmed_->level.learn(level);
    if (last_.taken_at - unconfirmed_since_ < change_must_last - timer_slack) return;
    unsaved_.push_back(*std::exchange(unconfirmed_, std::nullopt));
    recent_floors_.clear();
  } else if (level.differs_from(unsaved_.back().level)) {
    unconfirmed_ = Epoch{now, level};
    unconfirmed_since_ = last_.taken_at;
  } else {
    unsaved_.back().level.learn(level);
    follow_floor();
  }
}

void Journal::close() {
  if (auto undone = std::exchange(unconfirmed_, std::nullopt)) keep(std::move(undone->intervals));
}

void Journal::forget_saved() {
  unsaved_.erase(unsaved_.begin(), unsaved_.end() - 1);
  unsaved_.back().intervals.clear();
  // A fact that is learned later may show that this is a new epoch after all. It then starts after what was saved.
  unsaved_.back().start = unconfirmed_ ? unconfirmed_->start : last_date_;
}

void Journal::keep(Intervals intervals) {
  auto& kept = unsaved_.back().intervals;
  kept.insert(kept.end(), intervals.begin(), intervals.end());
  if (kept.size() > most_unsaved) kept.erase(kept.begin(), kept.end() - most_unsaved);
}

void Journal::follow_floor() {
  auto floor = reference_from(last_);
  if (!floor) return;
  recent_floors_.push_back(std::move(*floor));
  if (recent_floors_.size() > floors_kept) recent_floors_.pop_front();
  unsaved_.back().floor = middle_of(recent_floors_);
}

}  // namespace model
