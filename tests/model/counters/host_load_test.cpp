#include "model/counters/cpu_load.hpp"
#include "model/counters/disk_load.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/time.hpp"

namespace {

using base::Seconds;
using model::CpuMode;
using model::Direction;
using model::Origin;

model::CpuTimes two_cpus(std::uint64_t user, std::uint64_t idle, std::uint64_t steal) {
  return {{{CpuMode::user, user}, {CpuMode::idle, idle}, {CpuMode::steal, steal}}, Seconds{0.01}, 2};
}

std::map<Direction, model::DiskCounts> reads(std::uint64_t operations, std::uint64_t milliseconds) {
  return {{Direction::read, {operations, milliseconds}}, {Direction::write, {}}};
}

}  // namespace

TEST_CASE("a rate covers about a minute, whatever the scrape interval") {
  const int interval = GENERATE(1, 2, 5, 15, 20, 30, 60);
  CAPTURE(interval);
  model::Meter meter;
  const auto run = [&](int seconds, double per_second) {
    for (int time = 0; time < seconds; time += interval) meter.add({per_second * interval}, Seconds{interval});
    return meter.flow({}).per_second.value();
  };
  CHECK(run(600, 100) == Approx(100));
  if (interval <= 30) CHECK(run(30, 200) == Approx(150).epsilon(0.12));
  CHECK(run(70, 200) == Approx(200));
}

TEST_CASE("there is no rate over too short a time, or across a long gap") {
  model::Meter meter;
  meter.add({50}, Seconds{5});
  CHECK_FALSE(meter.flow(Seconds{10}).per_second);
  meter.add({50}, Seconds{5});
  CHECK(meter.flow(Seconds{10}).per_second == 10);
  meter.add({900}, Seconds{3600});
  CHECK_FALSE(meter.flow(Seconds{10}).per_second);
  CHECK(meter.flow({}).total == 1000);
}

TEST_CASE("a step that is not known is left out of the rate, not counted as zero") {
  model::Meter meter;
  meter.add({100}, Seconds{10});
  meter.add(model::Step::unknown(), Seconds{10});
  CHECK(meter.flow({}).per_second == 10);
  meter.add(model::Step::unknown(), Seconds{60});
  CHECK_FALSE(meter.flow({}).per_second);
}

TEST_CASE("totals start from zero when serving, and from the kernel's for a single look") {
  CHECK(model::CpuTracker{Origin::zero}.advance(two_cpus(500, 0, 0), at(0)).seconds[CpuMode::user].total == 0);
  CHECK(model::CpuTracker{Origin::counter_start}.advance(two_cpus(500, 0, 0), at(0)).seconds[CpuMode::user].total == 5);
}

TEST_CASE("CPU shares are of all CPU time") {
  model::CpuTracker tracker{Origin::zero};
  CHECK(tracker.advance(two_cpus(0, 0, 0), at(0)).shares.empty());
  auto load = tracker.advance(two_cpus(500, 1400, 100), at(10));
  CHECK(load.shares[CpuMode::user] == Approx(0.25));
  CHECK(load.shares[CpuMode::steal] == Approx(0.05));
}

TEST_CASE("a dip of a tick is not counted again when it is made up") {
  model::CpuTracker tracker{Origin::zero};
  tracker.advance(two_cpus(0, 1000, 0), at(0));
  CHECK(tracker.advance(two_cpus(0, 999, 0), at(1)).seconds[CpuMode::idle].total == 0);
  CHECK(tracker.advance(two_cpus(0, 1100, 0), at(2)).seconds[CpuMode::idle].total == Approx(1));
}

TEST_CASE("steal that jumps by years is unknown, and hides no other mode") {
  model::CpuTracker tracker{Origin::zero};
  constexpr std::uint64_t years = 1844674407370;
  tracker.advance(two_cpus(0, 0, 10), at(0));
  auto load = tracker.advance(two_cpus(500, 1400, years), at(10));
  CHECK(load.seconds[CpuMode::steal].total == 0);
  CHECK_FALSE(load.shares.contains(CpuMode::steal));
  CHECK(load.shares[CpuMode::user] == Approx(0.25));
  CHECK(tracker.advance(two_cpus(1000, 2800, years + 100), at(20)).seconds[CpuMode::steal].total == Approx(1));
}

TEST_CASE("whatever the kernel's counter does, ours neither falls nor outruns the CPUs") {
  const int seed = GENERATE(range(0, 30));
  CAPTURE(seed);
  Random random{seed};
  model::CpuTracker tracker{Origin::zero};
  std::uint64_t ticks = random.below(1U << 30U);
  double time = 0;
  double total = 0;
  for (int sample = 0; sample < 100; ++sample) {
    const double elapsed = random.between(1, 30);
    time += elapsed;
    ticks = random.one_in(5) ? random.below(~0ULL) >> random.below(64) : ticks + random.below(200) - 20;
    const double next = tracker.advance(two_cpus(ticks, 0, 0), at(time)).seconds[CpuMode::user].total;
    REQUIRE(next >= total);
    REQUIRE(next - total <= 2 * (elapsed + 1));
    total = next;
  }
  CHECK(total > 0);
}

TEST_CASE("an event count that falls or leaps adds nothing") {
  model::CpuTracker tracker{Origin::zero};
  tracker.advance(two_cpus(0, 0, 0), at(0));
  const auto total = [&](std::uint64_t count, double time) {
    return tracker.advance({{model::Event::interrupt, count}}, at(time))[model::Event::interrupt].total;
  };
  CHECK(total(5000, 0) == 0);
  CHECK(total(6000, 1) == 1000);
  CHECK(total(100, 2) == 1000);
  CHECK(total(1ULL << 32U, 3) == 1000);
  CHECK(total((1ULL << 32U) + 7, 4) == 1007);
}

TEST_CASE("a counter that was misread once does not leap when it comes back") {
  model::CpuTracker events{Origin::zero};
  model::DiskTracker disks{Origin::zero};
  double time = 0;
  for (const auto& [count, total] : std::vector<std::pair<std::uint64_t, double>>{
           {30000000, 0}, {30000200, 200}, {300, 200}, {30000400, 200}, {30000450, 250}}) {
    time += 15;
    CHECK(events.advance({{model::Event::interrupt, count}}, at(time))[model::Event::interrupt].total == total);
    CHECK(disks.advance({{"sda", reads(count, count)}}, at(time)).both().operations.total == total);
  }
}

TEST_CASE("IOPS and latency are over all disks, and an idle disk has no latency") {
  model::DiskTracker tracker{Origin::zero};
  tracker.advance({{"sda", reads(10, 10)}, {"sdb", reads(0, 0)}}, at(0));
  auto load = tracker.advance({{"sda", reads(310, 310)}, {"sdb", reads(100, 500)}}, at(10));
  CHECK(load.both().operations.per_second == 40);
  CHECK(load.both().latency_seconds().value() == Approx(0.002));
  CHECK(load.directions[Direction::write].operations.per_second == 0);
  CHECK_FALSE(load.directions[Direction::write].latency_seconds());
}

TEST_CASE("reads that together took under a millisecond have no latency, and not one of zero") {
  model::DiskTracker tracker{Origin::zero};
  tracker.advance({{"sda", reads(10, 10)}}, at(0));
  const auto load = tracker.advance({{"sda", reads(11, 10)}}, at(10)).both();
  CHECK(load.operations.per_second.value() == Approx(0.1));
  CHECK_FALSE(load.latency_seconds());
}

TEST_CASE("a disk that comes, goes, is reset or leaps moves nothing") {
  model::DiskTracker tracker{Origin::zero};
  const auto total = [&](model::Disks disks, double time) {
    return tracker.advance(std::move(disks), at(time)).both().operations.total;
  };
  total({{"sda", reads(100, 100)}}, 0);
  CHECK(total({{"sda", reads(110, 110)}, {"sdb", reads(9000, 9000)}}, 1) == 10);
  CHECK(total({{"sda", reads(120, 120)}, {"sdb", reads(5, 5)}}, 2) == 20);
  CHECK(total({{"sda", reads(130, 130)}, {"sdb", reads(1ULL << 40U, 6)}}, 3) == 30);
  CHECK(total({{"sda", reads(140, 140)}}, 4) == 40);
}

TEST_CASE("a disk's time is followed across its 32-bit wrap, but a fall is no wrap") {
  model::DiskTracker tracker{Origin::zero};
  tracker.advance({{"sda", reads(0, (1ULL << 32U) - 1000)}}, at(0));
  CHECK(tracker.advance({{"sda", reads(1000, 2000)}}, at(10)).both().seconds.total == Approx(3));
  CHECK(tracker.advance({{"sda", reads(900000, 1999)}}, at(20)).both().seconds.total == Approx(3));
}
