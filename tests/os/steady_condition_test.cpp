#include "os/steady_condition.hpp"

#include <thread>

#include "support/catch.hpp"

TEST_CASE("a steady wait ends with its condition, with a stop, or when its time is up") {
  constexpr base::Seconds for_ever{1e12};
  std::mutex mutex;
  os::SteadyCondition changed;
  int turn = 0;
  bool was_stopped = false;
  const auto wait_for_turn = [&](int wanted, const std::stop_token& stop) {
    std::unique_lock lock{mutex};
    changed.wait_for(lock, stop, for_ever, [&] { return turn == wanted; });
    if (turn == wanted) ++turn;
    changed.notify_all();
  };
  {
    const std::jthread other{[&](const std::stop_token& stop) {
      for (int wanted = 1; wanted < 1000; wanted += 2) wait_for_turn(wanted, {});
      wait_for_turn(-1, stop);
      was_stopped = stop.stop_requested();
    }};
    for (int wanted = 0; wanted <= 1000; wanted += 2) wait_for_turn(wanted, {});
  }
  CHECK(turn == 1001);
  CHECK(was_stopped);

  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock{mutex};
  changed.wait_for(lock, {}, base::Seconds{0.01}, [] { return false; });
  CHECK(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds{10});
}
