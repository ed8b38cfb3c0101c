#include "os/signals.hpp"

#include <pthread.h>

namespace os {
namespace {

constinit bool hangup_was_blocked = false;

// Says whether it was blocked before.
bool mask_hangup(int how) {
  sigset_t hangup{};
  sigset_t before{};
  ::sigemptyset(&hangup);
  ::sigaddset(&hangup, SIGHUP);
  ::pthread_sigmask(how, &hangup, &before);
  return ::sigismember(&before, SIGHUP) == 1;
}

}  // namespace

void hold_hangup() { hangup_was_blocked = mask_hangup(SIG_BLOCK); }

void release_hangup() {
  if (!hangup_was_blocked) mask_hangup(SIG_UNBLOCK);
}

DaemonSignals::DaemonSignals() {
  ::sigemptyset(&signals_);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&signals_, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
}

DaemonSignals::Request DaemonSignals::wait(base::Seconds timeout) const {
  const auto whole = std::chrono::floor<std::chrono::seconds>(timeout);
  const timespec limit{.tv_sec = whole.count(),
                       .tv_nsec = std::chrono::floor<std::chrono::nanoseconds>(timeout - whole).count()};
  const int signal = ::sigtimedwait(&signals_, nullptr, &limit);
  if (signal <= 0) return Request::none;
  return signal == SIGHUP ? Request::reload : Request::stop;
}

void ignore_broken_pipes_in_this_thread() {
  sigset_t broken_pipe{};
  ::sigemptyset(&broken_pipe);
  ::sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
}

}  // namespace os
