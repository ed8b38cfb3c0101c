#include "model/comparison/windows.hpp"

#include <algorithm>

namespace model {
namespace {

constexpr double bins_for_a_verdict = 6;
constexpr double fewest_bins_before = 48;
constexpr double fewest_blocks_before = 4;
constexpr double earlier_windows = 8;

}  // namespace

Seconds CompareSettings::bin() const { return std::min(before / fewest_bins_before, longest_bin); }

Seconds CompareSettings::block() const {
  return std::min<Seconds>(before / fewest_blocks_before, std::chrono::days{1});
}

Windows windows_around(Date patched_at, const std::vector<Date>& patches, const CompareSettings& settings) {
  // Someone who gives the day or the hour of a known patch means that patch.
  Span change{patched_at, patched_at};
  const auto distance = [&](Date patch) { return std::chrono::abs(patch - patched_at); };
  Windows windows{.patched_at = patched_at};
  const auto nearest = std::ranges::min_element(patches, {}, distance);
  if (nearest != patches.end() && distance(*nearest) <= settings.block()) {
    // A patch level that ended before it could have a verdict is judged together with the next one.
    const auto lasts = [&](Date patch, Date next) { return next - patch >= bins_for_a_verdict * settings.bin(); };
    const auto last = std::min(std::adjacent_find(nearest, patches.end(), lasts), patches.end() - 1);
    if (last != nearest) windows.earlier_patch = *nearest;
    change = {std::min(patched_at, *nearest), std::max(patched_at, *last)};
  } else if (patched_at == std::chrono::floor<std::chrono::days>(patched_at)) {
    windows.time_unknown_for = settings.block();
  }

  windows.since = {change.to, change.to + settings.settle + settings.after};
  const auto later = std::ranges::upper_bound(patches, change.to);
  if (later != patches.end() && *later < windows.since.to) windows.later_patch = windows.since.to = *later;

  // A patch level that lasted less than a block, as between two reboots on one night, is too short to compare with.
  auto earlier = std::make_reverse_iterator(std::ranges::lower_bound(patches, change.from));
  for (; earlier != patches.rend() && change.from - *earlier < settings.block(); ++earlier) {
    windows.earlier_patch = change.from = *earlier;
  }
  windows.before = {change.from - settings.before, change.from};
  if (earlier != patches.rend()) {
    const auto settled = *earlier + std::min(settings.settle, (change.from - *earlier) / 2);
    if (*earlier > windows.before.from && !windows.earlier_patch) windows.earlier_patch = *earlier;
    windows.before.from = std::max(windows.before.from, settled);
  }
  windows.earlier = {windows.before.from - earlier_windows * settings.before, windows.before.from};
  std::ranges::copy_if(patches, std::back_inserter(windows.earlier_patches),
                       [&](Date patch) { return windows.earlier.contains(patch); });
  return windows;
}

}  // namespace model
