#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "model/counters/cpu_load.hpp"
#include "model/estimate.hpp"
#include "model/overhead/profile.hpp"

namespace model {

// The kernel books CPU time in ticks of up to this length.
inline constexpr Seconds longest_tick{0.01};

// What the host, or one command, did over a stretch of time. The exporter's own CPU time is left out, but not its
// events.
struct Activity {
  Seconds elapsed{};
  Seconds capacity{};  // of all CPUs, idle or not
  Seconds busy{};
  Seconds system{};  // with interrupts
  Seconds guest{};
  std::map<Event, double> events;
  Samples samples;
  bool partly_sampled = false;  // some CPU, or some of the time, was not
  bool is_command = false;
  std::set<Event> undercounted;  // not read, or not believed, for some of the time

  Activity& operator+=(const Activity& more);
  [[nodiscard]] bool has_counted(Event event) const { return events.contains(event) && !undercounted.contains(event); }
  // An event that was not counted throughout may have happened up to `most` times.
  [[nodiscard]] Estimate count_of(Event event, double most) const;
  [[nodiscard]] bool is_idle() const;
  // Enough that the samples, which take their time for the kernel's, would mislead.
  [[nodiscard]] bool has_guests() const;
};

// Keeps the activity of about the last `length`.
class ActivityWindow {
 public:
  explicit ActivityWindow(Seconds length) : length_{length} {}

  struct Totals {
    Instant at;
    CpuLoad cpu;
    std::map<Event, Flow> events;
    Seconds probe_cpu{};
  };

  // Returns what was added.
  Activity advance(Totals totals, const std::optional<Profile>& profile);
  void reset();
  [[nodiscard]] Activity whole() const;
  // The samples that have left the window, with older ones counting for less.
  [[nodiscard]] const Tally& earlier() const { return earlier_; }

 private:
  Seconds length_;
  std::optional<Totals> last_;
  bool was_covered_ = false;
  std::deque<Activity> slices_;
  Tally earlier_;
};

}  // namespace model
