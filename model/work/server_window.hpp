#pragma once

#include <deque>

#include "model/overhead/overhead.hpp"
#include "model/work/trackers.hpp"

namespace model {

// The host's activity over some time, and one server's part of it.
struct ServerActivity {
  Activity host;
  Tally own;
  Seconds busy{};  // the server's, by the kernel's account
  Seconds system{};
  Seconds sampled{};  // the time that its own samples stand for

  ServerActivity& operator+=(const ServerActivity& more);
};

// Watches a server for as long as it takes to have enough of its samples, and starts anew when its work changes.
class ServerWindow {
 public:
  static constexpr double enough_samples = 10000;
  static constexpr Seconds longest{900};

  ServerActivity advance(const Activity& step, const ServerCpu& cpu);
  // For a step in which the server could not be read. What was seen before stands, unless that goes on for long.
  void skip(Seconds elapsed);

 private:
  [[nodiscard]] std::size_t slices_to_keep() const;

  std::optional<ServerCpu> last_;
  std::optional<Seconds> unread_for_;
  std::deque<ServerActivity> slices_;  // the newest first
};

// A share of the server's own CPU time, which must be above 0. It rests on the samples in `watched` if it can, and
// otherwise on the server's system time during `recent`.
Overhead overhead_of(const ServerCpu& cpu, const ServerActivity& watched, const Activity& recent,
                     const std::optional<Profile>& profile, const Prices& prices);

}  // namespace model
