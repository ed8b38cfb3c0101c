#include "os/helper.hpp"

#include <sys/wait.h>

#include <thread>

#include "base/attempt.hpp"
#include "support/catch.hpp"

TEST_CASE("a helper that ends comes back as our child, and each time after a longer pause") {
  os::Helper helper{"echo", [](const os::Channel& parent) { parent.send(parent.receive<int>() + 1); }};
  for (const auto pause : {os::Helper::first_pause, 2 * os::Helper::first_pause}) {
    const auto& child = helper.child();
    const pid_t old = child.id();
    const auto start = std::chrono::steady_clock::now();
    child.channel().send(41);
    CHECK(child.channel().receive<int>() == 42);
    siginfo_t ending{};
    REQUIRE(::waitid(P_PID, static_cast<id_t>(old), &ending, WEXITED | WNOWAIT) == 0);
    CHECK_THROWS_WITH(helper.child(), "its process has ended; it will be started again");

    for (int tries = 0; tries < 600 && helper.id() == old; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds{50});
      std::ignore = base::attempt([&] { helper.child(); });
    }
    REQUIRE(helper.id() != old);
    CHECK(std::chrono::steady_clock::now() - start >= pause);
  }
}
