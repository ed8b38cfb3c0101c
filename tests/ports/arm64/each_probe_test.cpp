// On x86-64 the integration tests run the real probes. Here there is no exporter to do so.

#include <iostream>
#include <set>

#include "base/attempt.hpp"
#include "probes/all.hpp"
#include "probes/operations/operations.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

TEST_CASE("each probe runs, unless it is for what this CPU lacks") {
  const std::set<std::string> may_be_unavailable{"verw",         "indirect_branch", "ssbd",
                                                 "return_thunk", "safe_ret",        "barrier"};
  const Scratch folder;
  const auto partner = probes::start_switch_partner();
  for (const auto& entry : probes::all({.fsync_folder = folder.path(), .switch_partner = partner.get()})) {
    base::Seconds took{};
    const auto outcome = base::attempt([&] {
      const auto* batched = std::get_if<probes::Batched>(&entry.how);
      took = batched != nullptr ? batched->make()->run(8) : std::get<probes::Blocking>(entry.how).once();
    });
    std::cout << entry.name << ": " << (outcome.health == base::Health::up ? "ran" : outcome.cause) << '\n';
    CAPTURE(entry.name);
    if (outcome.health == base::Health::unavailable && may_be_unavailable.contains(entry.name)) continue;
    CHECK(outcome.health == base::Health::up);
    CHECK(took > base::Seconds{});
  }
}
