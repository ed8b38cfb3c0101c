#include "probes/runner.hpp"

#include <sched.h>

#include <future>
#include <thread>

#include "base/errors.hpp"
#include "os/scheduling.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

using base::Health;
using base::Seconds;

constexpr Seconds nanosecond{1e-9};

// A machine where time passes only when something spends it.
struct World {
  class PretendProbe final : public probes::Probe {
   public:
    explicit PretendProbe(World& world) : world_{world} {}
    Seconds run(std::size_t count) override { return control(count) + world_.spend(count * world_.cost()); }
    Seconds control(std::size_t count) override { return world_.spend((30 + count) * nanosecond); }
    Seconds take_helper_time() override { return world_.helper_time_per_round; }

   private:
    World& world_;
  };

  Seconds spend(Seconds time) {
    now += time;
    cpu_time += time;
    return time;
  }

  probes::Entry entry(const std::string& name, probes::Kind kind = probes::Kind::operation) {
    return {name, "", probes::Batched{[this] { return std::make_unique<PretendProbe>(*this); }, kind}};
  }

  probes::Runner runner(const std::vector<probes::Entry>& entries, double budget = 0.0005) {
    const auto move_to = [this](int target) {
      if (target == offline) return false;
      ++visits[cpu = target];
      return true;
    };
    probes::Machine machine{.move_to = move_to};
    machine.now = [this] { return now; };
    machine.cpu_time = [this] { return cpu_time; };
    machine.cores = [this] { return std::cref(cores); };
    machine.cycle = [this] { return cycle; };
    return {entries, budget, machine};
  }

  model::ProbeTimings run(probes::Runner& runner, Seconds length) {
    for (const auto end = now + length; now < end;) {
      spend(Seconds{50e-6});  // waking up
      runner.step();
      now += runner.rest();
    }
    return runner.timings().probes.at("probe");
  }

  base::Instant now;
  Seconds cpu_time{};
  Seconds cycle = nanosecond / 3;
  Seconds helper_time_per_round{};
  std::function<Seconds()> cost = [] { return 400 * nanosecond; };
  std::vector<probes::Core> cores{{0}, {1}, {6}};
  int cpu = -1;
  int offline = -1;
  std::map<int, int> visits;
};

}  // namespace

TEST_CASE_METHOD(World, "the cost is the operation's own, without the loop and the clock") {
  auto probes = runner({entry("probe")});
  CHECK(run(probes, Seconds{0.1}).fastest() == nullptr);
  const auto timings = run(probes, Seconds{10});
  CHECK(timings.fastest()->typical / nanosecond == Approx(400));
  CHECK(timings.fastest()->cycle == nanosecond / 3);
}

TEST_CASE_METHOD(World, "all probes together keep to the budget, however slow the operation") {
  const double budget = GENERATE(0.00001, 0.0005, 0.005);
  const double nanoseconds = GENERATE(50, 13000, 2e6);
  CAPTURE(budget, nanoseconds);
  cost = [&] { return nanoseconds * nanosecond; };
  auto probes = runner({entry("probe"), entry("another")}, budget);
  run(probes, Seconds{120});
  CHECK(cpu_time / now.time_since_epoch() <= budget);
  CHECK(cpu_time / now.time_since_epoch() > 0.9 * budget);
  CHECK(probes.timings().cpu_spent == cpu_time);
}

TEST_CASE_METHOD(World, "noise moves the typical cost, and leaves the quiet one") {
  Random random{GENERATE(range(0, 5))};
  cost = [&] {
    const bool neighbour_is_busy = std::fmod(now.time_since_epoch().count(), 10) < 9.7;
    const bool interrupted = random.one_in(20);
    return (neighbour_is_busy ? 690 : 410) * (interrupted ? 30 : 1) * nanosecond;
  };
  auto probes = runner({entry("probe")});
  const auto timings = run(probes, Seconds{200});
  CHECK(timings.fastest()->typical / nanosecond == Approx(690));
  CHECK(timings.fastest()->quiet / nanosecond == Approx(410));
}

TEST_CASE_METHOD(World, "a spell of slower clock moves the typical cost, and hardly the quiet one") {
  cost = [&] { return 1200 * cycle; };
  auto probes = runner({entry("probe")}, 0.00005);  // few rounds, as there are six hours of them
  run(probes, Seconds{3600});
  cycle *= 1.1;
  const auto timing = *run(probes, Seconds{130}).fastest();
  CHECK(timing.typical / nanosecond == Approx(440));
  CHECK(timing.quiet / nanosecond == Approx(400).epsilon(0.005));
  CHECK(timing.quiet / timing.quiet_cycle.value() == Approx(1200));
  CHECK(run(probes, Seconds{5 * 3600}).fastest()->quiet / nanosecond == Approx(440).epsilon(0.005));
}

TEST_CASE_METHOD(World, "a change shows in full after two minutes") {
  auto probes = runner({entry("probe")});
  run(probes, Seconds{300});
  cost = [] { return 900 * nanosecond; };
  CHECK(run(probes, Seconds{121}).fastest()->quiet / nanosecond == Approx(900));
}

TEST_CASE_METHOD(World, "the CPUs are visited in turn, passing over one that went offline") {
  offline = 1;
  auto probes = runner({entry("probe")});
  CHECK(run(probes, Seconds{60}).outcome.health == Health::up);
  CHECK(visits.size() == 2);
  CHECK(visits[0] == Approx(visits[6]).margin(1));
}

TEST_CASE_METHOD(World, "a hybrid CPU's core types are not blended") {
  cores = {{0, {2, "efficiency"}}, {1, {2, "efficiency"}}, {2, {3, "performance"}}};
  cost = [&] { return (cpu == 2 ? 100 : 250) * nanosecond; };
  auto probes = runner({entry("probe")});
  const auto types = run(probes, Seconds{60}).by_core_type;
  REQUIRE(types.size() == 2);
  CHECK(types[0].core_type == "performance");
  CHECK(types[0].typical / nanosecond == Approx(100));
  CHECK(types[1].quiet / nanosecond == Approx(250));

  cores.pop_back();
  CHECK(run(probes, Seconds{1}).fastest()->core_type == "efficiency");
}

TEST_CASE_METHOD(World, "with no CPU to use, the probe says why and waits") {
  auto probes = runner({entry("probe")});
  run(probes, Seconds{10});
  const auto all_cores = std::exchange(cores, {});
  const auto timings = run(probes, Seconds{60});
  CHECK(timings.outcome.health == Health::unavailable);
  CHECK_THAT(timings.outcome.cause, Contains("isolated"));
  CHECK(timings.fastest() == nullptr);

  cores = all_cores;
  CHECK(run(probes, Seconds{60}).fastest() != nullptr);
}

TEST_CASE_METHOD(World, "a probe that fails does not stop the others") {
  const probes::Entry broken{
      "broken", "", probes::Batched{[]() -> std::unique_ptr<probes::Probe> { throw std::runtime_error{"no"}; }}};
  auto probes = runner({broken, entry("probe")});
  CHECK(run(probes, Seconds{30}).fastest() != nullptr);
  CHECK(probes.timings().probes.at("broken").outcome.health == Health::failed);
}

TEST_CASE_METHOD(World, "a cost that the clock cannot see is a failure, not zero") {
  cost = [] { return Seconds{}; };
  auto probes = runner({entry("probe")});
  CHECK_THAT(run(probes, Seconds{30}).outcome.cause, Contains("too coarse"));
}

TEST_CASE_METHOD(World, "a difference may be nothing, and is never less") {
  cost = [] { return -0.1 * nanosecond; };
  auto probes = runner({entry("probe", probes::Kind::difference)});
  const auto timings = run(probes, Seconds{30});
  CHECK(timings.outcome.health == Health::up);
  CHECK(timings.fastest()->typical == Seconds{});
}

TEST_CASE_METHOD(World, "the primary probe gets most of the turns, and every other one gets some") {
  auto probes = runner({entry("first"), entry("probe", probes::Kind::primary), entry("last")});
  const auto primary = run(probes, Seconds{120}).rounds;
  for (const auto* other : {"first", "last"}) {
    CHECK(probes.timings().probes.at(other).rounds == Approx(static_cast<double>(primary) / 9).margin(1));
  }
}

TEST_CASE_METHOD(World, "the rare probes together get the turns of one other") {
  std::vector entries{entry("usual"), entry("rare"), entry("as rare")};
  for (const std::size_t index : {1U, 2U}) std::get<probes::Batched>(entries.at(index).how).is_rare = true;
  auto running = runner(entries);
  for (int step = 0; step < 40; ++step) running.step();
  CHECK(running.timings().probes.at("usual").rounds == 20);
  CHECK(running.timings().probes.at("rare").rounds == 10);
}

TEST_CASE_METHOD(World, "a helper's time comes out of the budget too") {
  helper_time_per_round = Seconds{1e-3};
  auto probes = runner({entry("probe")});
  const auto rounds = run(probes, Seconds{600}).rounds;
  CHECK((cpu_time + rounds * helper_time_per_round) / now.time_since_epoch() == Approx(0.0005).epsilon(0.01));
}

TEST_CASE_METHOD(World, "a blocking probe that hangs stalls no other, is not started again, and recovers") {
  std::promise<void> disk_answers;
  const auto starts = std::make_shared<std::atomic<int>>();
  const auto hang = [starts, answered = disk_answers.get_future().share()] {
    ++*starts;
    answered.wait();
    return Seconds{0.002};
  };
  auto probes = runner({{"disk", "", probes::Blocking{hang, Seconds{30}}}, entry("probe")});
  const auto& disk = probes.timings().probes.at("disk");
  CHECK(run(probes, Seconds{300}).fastest() != nullptr);
  CHECK_THAT(disk.outcome.cause, Contains("has not returned"));
  CHECK(*starts <= 1);

  disk_answers.set_value();
  for (int tries = 0; tries < 10000 && disk.fastest() == nullptr; ++tries) {
    run(probes, Seconds{5});
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  REQUIRE(disk.fastest() != nullptr);
  CHECK(disk.fastest()->typical == Seconds{0.002});
  CHECK(*starts <= now.time_since_epoch() / Seconds{30});
}

TEST_CASE("a blocking probe keeps to the CPUs that it may disturb") {
  const auto cpus_open_to_it = [] {
    cpu_set_t cpus{};
    ::sched_getaffinity(0, sizeof cpus, &cpus);
    return Seconds{CPU_COUNT(&cpus)};
  };
  probes::BlockingProbe probe{{cpus_open_to_it, Seconds{30}}};
  std::optional<probes::BlockingProbe::Result> result;
  while (!(result = probe.poll({}, {{*os::allowed_cpus().begin()}}))) std::this_thread::yield();
  CHECK(result->cost == Seconds{1});
}
