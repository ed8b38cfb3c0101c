#pragma once

#include <deque>

#include "model/history/epoch.hpp"
#include "model/snapshot.hpp"

namespace model {

// Turns a running exporter's snapshots into epochs and intervals, and holds them until they are saved.
class Journal {
 public:
  // A change at run time counts once it has lasted this long. Its intervals wait meanwhile, and a crash would lose
  // them.
  static constexpr Seconds change_must_last{240};
  static constexpr std::size_t most_unsaved = 1440;

  // The first snapshot's patch level counts at once.
  Journal(Snapshot first, Date now);

  // The kernel's samples are gathered until a call `ends_profile`, or the patch level changes.
  void add(Snapshot snapshot, Date now, const KernelProfile& samples = {}, bool ends_profile = false);
  [[nodiscard]] Seconds profile_so_far() const { return profile_.span; }
  // Gives up waiting on a change, so that its intervals can be saved.
  void close();

  // Its first epoch may go on from the last that was saved. Its last is the current one.
  [[nodiscard]] const History& unsaved() const { return unsaved_; }
  void forget_saved();

 private:
  void keep(Intervals intervals);
  void follow_floor();

  Snapshot last_;
  Date last_date_;
  History unsaved_;
  KernelProfile profile_;
  std::optional<Epoch> unconfirmed_;
  Instant unconfirmed_since_;
  std::deque<Reference> recent_floors_;
};

}  // namespace model
