#pragma once

#include <csignal>

#include "base/time.hpp"

namespace os {

// Turns SIGTERM, SIGINT and SIGHUP into something to wait for. Make it before any thread, as threads inherit the mask.
class DaemonSignals {
 public:
  enum class Request { none, stop, reload };

  DaemonSignals();

  [[nodiscard]] Request wait(base::Seconds timeout) const;

 private:
  sigset_t signals_{};
};

// SIGHUP ends a process that is not ready for it. This makes it wait, and is safe to call before main().
void hold_hangup();
// For a command that is not a daemon, and so ends with its terminal. A signal that has waited takes effect now.
void release_hangup();

// A TLS library may write to a socket whose other end has gone.
void ignore_broken_pipes_in_this_thread();

}  // namespace os
