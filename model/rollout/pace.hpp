#pragma once

#include "model/rollout/usage.hpp"

namespace model::gate {

// These are the gate's times. They follow the settings, so that shorter windows shorten them all.
struct Pace {
  static constexpr int fewest_bins = 2;  // that give a figure

  Pace(const Grid& on, const CompareSettings& settings)
      : grid{on},
        day{std::max(on.bins_in(settings.block()), 1)},
        before{on.bins_in(settings.before)},
        settle{on.bins_in(settings.settle)},
        after{on.bins_in(settings.after)},
        until_go{until_go_with(settings)},
        cold_fades_in{settings.settle / 12} {}

  static Seconds until_go_with(const CompareSettings& settings) {
    return std::max(settings.settle / 4, 6 * settings.bin());
  }

  Grid grid;
  int day;  // these four count bins
  int before;
  int settle;
  int after;
  Seconds until_go;       // a host cannot clear a patch sooner after it
  Seconds cold_fades_in;  // the time constant of what cold caches add

  // A host's own past must be this long, or it is compared with its peers.
  [[nodiscard]] int shortest_past() const { return 2 * day; }

  // This is the end of a range, in which a harm that has only just begun would show.
  [[nodiscard]] BinRange latest_of(const BinRange& range) const {
    return range.last(std::max(grid.bins_in(until_go), fewest_bins));
  }

  // Of the bins since a reboot, the first third is left out for cold caches, up to the whole settling time.
  [[nodiscard]] BinRange settled_part_of(const BinRange& since) const {
    const int skipped = std::min(std::max(since.size() / 3, settle / 24), settle);
    return BinRange{since.from + skipped, since.to}.first(after);
  }
};

}  // namespace model::gate
