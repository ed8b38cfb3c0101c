#include "os/steady_condition.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace os {

void SteadyCondition::notify_all() {
  ++notices_;
  ::syscall(SYS_futex, &notices_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void SteadyCondition::wait_for(std::unique_lock<std::mutex>& lock, const std::stop_token& stop, base::Seconds longest,
                               const std::function<bool()>& is_done) {
  constexpr base::Seconds longest_sleep = std::chrono::hours{1};  // so that any wait fits a timespec
  const std::stop_callback on_stop{stop, [this] { notify_all(); }};
  const auto until = std::chrono::steady_clock::now() + longest;
  while (true) {
    // It is read first, so that a notice from here on ends the sleep at once.
    const std::uint32_t seen = notices_;
    const auto left = std::min<base::Seconds>(until - std::chrono::steady_clock::now(), longest_sleep);
    if (is_done() || stop.stop_requested() || left <= base::Seconds{}) return;
    const auto whole = std::chrono::floor<std::chrono::seconds>(left);
    const timespec timeout{whole.count(), std::chrono::floor<std::chrono::nanoseconds>(left - whole).count()};
    lock.unlock();
    ::syscall(SYS_futex, &notices_, FUTEX_WAIT_PRIVATE, seen, &timeout);
    lock.lock();
  }
}

}  // namespace os
