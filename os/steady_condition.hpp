#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <stop_token>

#include "base/time.hpp"

namespace os {

// A condition variable that goes by the steady clock. Before glibc 2.30 the standard one goes by the time of day, so
// a clock that is set back by an hour would make it wait an hour longer.
class SteadyCondition {
 public:
  void notify_all();

  // Returns when `is_done` holds, the time is up, or a stop is requested.
  void wait_for(std::unique_lock<std::mutex>& lock, const std::stop_token& stop, base::Seconds longest,
                const std::function<bool()>& is_done);

 private:
  std::atomic<std::uint32_t> notices_ = 0;  // a futex
};

}  // namespace os
