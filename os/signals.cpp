#include "os/signals.hpp"

#include <pthread.h>

namespace os {

StopSignals::StopSignals() {
  ::sigemptyset(&signals_);
  ::sigaddset(&signals_, SIGTERM);
  ::sigaddset(&signals_, SIGINT);
  ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
}

bool StopSignals::wait(model::Seconds timeout) const {
  const auto whole = std::chrono::floor<std::chrono::seconds>(timeout);
  const timespec limit{.tv_sec = whole.count(),
                       .tv_nsec = std::chrono::floor<std::chrono::nanoseconds>(timeout - whole).count()};
  return ::sigtimedwait(&signals_, nullptr, &limit) > 0;
}

void ignore_broken_pipes_in_this_thread() {
  sigset_t broken_pipe{};
  ::sigemptyset(&broken_pipe);
  ::sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
}

}  // namespace os
