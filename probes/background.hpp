#pragma once

#include <future>
#include <mutex>
#include <thread>

#include "os/steady_condition.hpp"
#include "probes/runner.hpp"

namespace probes {

// Keeps a runner going on a thread of its own. Nobody who reads the timings can make it run more often.
class Background {
 public:
  // Returns once each probe has had `first_rounds`, which are outside the budget.
  Background(Runner runner, std::size_t first_rounds);

  [[nodiscard]] model::Timings timings() const;

 private:
  void run(const std::stop_token& stop, std::size_t first_rounds);

  Runner runner_;
  mutable std::mutex mutex_;
  os::SteadyCondition never_notified_;
  model::Timings timings_;
  std::promise<void> sprinted_;
  std::jthread thread_;
};

}  // namespace probes
