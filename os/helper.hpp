#pragma once

#include <atomic>

#include "base/time.hpp"
#include "os/child.hpp"

namespace os {

// A child process that is started again when it has ended, after a pause that doubles.
//
// By then we have threads and secrets, and no capability, so we cannot fork it ourselves. A fork server does: a second
// child, made at once, which reads nothing from us but the word to start another.
class Helper {
 public:
  static constexpr base::Seconds first_pause{2};
  static constexpr base::Seconds longest_pause{300};  // a child that lasted this long starts the pauses over

  // Make it before any thread. The fork server first runs `drop_privileges`, to keep only what `body` needs. That
  // returns a descriptor for the later children to inherit, or -1.
  Helper(
      const char* name, const Child::Body& body, const std::function<int()>& drop_privileges = [] { return -1; });

  // The running child. Throws with the cause when it is found to have ended, and until the next one has started.
  const Child& child();
  // Ends a child that no longer works.
  void replace(std::string cause);

  // Of the newest child. Unlike the rest, any thread may ask.
  [[nodiscard]] pid_t id() const { return id_; }

 private:
  void restart();

  std::optional<Child> child_;
  Child fork_server_;
  std::atomic<pid_t> id_;
  std::optional<std::string> why_down_;
  bool has_asked_ = false;
  base::Instant started_at_ = std::chrono::steady_clock::now();
  base::Instant restart_at_;
  base::Seconds pause_{};
};

}  // namespace os
