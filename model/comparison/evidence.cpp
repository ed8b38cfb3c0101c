#include "model/comparison/evidence.hpp"

#include <algorithm>

namespace model {
namespace {

constexpr Seconds longest_blip = std::chrono::minutes{15};

// A patch level that is undone within minutes, as while a live patch loads after a reboot, is not judged as a patch.
std::vector<const Epoch*> without_blips(const History& epochs, Seconds longest) {
  std::vector<const Epoch*> kept;
  for (const auto& epoch : epochs) {
    const bool undoes = kept.size() >= 2 && epoch.start - kept.back()->start < longest &&
                        !kept[kept.size() - 2]->level.differs_from(epoch.level);
    if (undoes) {
      kept.pop_back();
    } else {
      kept.push_back(&epoch);
    }
  }
  return kept;
}

}  // namespace

std::optional<Evidence> Evidence::from(History epochs, std::optional<Date> patched_at,
                                       const CompareSettings& settings) {
  const auto levels = without_blips(epochs, std::min(longest_blip, settings.bin()));
  std::vector<Date> patches;
  for (std::size_t index = 1; index < levels.size(); ++index) patches.push_back(levels[index]->start);
  if (!patched_at && patches.empty()) return std::nullopt;

  Evidence evidence{windows_around(patched_at ? *patched_at : patches.back(), patches, settings)};
  if (epochs.empty()) return evidence;
  const auto& windows = evidence.windows;
  const auto level_after = [&](auto next_patch) {
    return levels[static_cast<std::size_t>(next_patch - patches.begin())]->level;
  };
  const auto before = level_after(std::ranges::lower_bound(patches, windows.before.to));
  const auto after = level_after(std::ranges::upper_bound(patches, windows.since.from));
  evidence.changes = changes_between(before, after);
  evidence.level_change = LevelChange::between(before, after);
  evidence.latest = end_of(epochs.back());
  std::size_t count = 0;
  for (auto& epoch : epochs) {
    std::erase_if(epoch.intervals, [&](const Interval& interval) { return !windows.whole().contains(interval.start); });
    count += epoch.intervals.size();
  }
  evidence.intervals.reserve(count);
  for (auto& epoch : epochs) std::ranges::move(epoch.intervals, std::back_inserter(evidence.intervals));
  return evidence;
}

}  // namespace model
