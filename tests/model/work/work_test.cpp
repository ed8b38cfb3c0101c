#include "support/catch.hpp"
#include "support/host.hpp"
#include "support/random.hpp"

namespace {

using base::Seconds;
using model::Unit;

// Is read every ten seconds.
struct CountedServer {
  model::Flow read(const std::map<std::string, double>& requests) {
    return try_to_read(requests).value().at(Unit::requests);
  }

  std::optional<std::map<Unit, model::Flow>> try_to_read(const std::map<std::string, double>& requests) {
    reading.read_at = at(now += 10);
    reading.parts.clear();
    for (const auto& [part, count] : requests) reading.parts[part][Unit::requests] = count;
    return tracker.advance(reading);
  }

  model::WorkTracker tracker{model::Origin::zero, Seconds{1}};
  model::WorkReading reading;
  double now = 0;
};

// Its database does 10,000 transactions a second in half of the busy time, beside a program that only computes.
struct SharedHost : PretendHost {
  SharedHost() {
    user_seconds = 8;
    system_seconds = 2;
    add_reference();
    profile = profile_of({{"mariadb.service", database_tally(5000)}, {"batch", computing_tally(5000)}});
  }

  [[nodiscard]] model::Snapshot snapshot() const {
    model::Tracker tracker{{.references = references}};
    model::Snapshot last;
    for (const double step : {0, 1}) {
      auto readings = readings_after(static_cast<std::uint64_t>(step));
      readings.work["mysql"] = {at(10 * step), {{"", {{Unit::transactions, step * transactions}}}}};
      readings.server_cpu["mysql"] = {at(10 * step), "tree", service, Seconds{3 * step * scale},
                                      Seconds{2 * step * scale}};
      last = tracker.advance(readings, probes, at(10 * step), profile);
    }
    return last;
  }

  [[nodiscard]] model::Work work() const { return snapshot().work.at("mysql"); }

  std::string service = "mariadb.service";
  double transactions = 100000;
  double scale = 1;
};

}  // namespace

TEST_CASE_METHOD(CountedServer, "work starts from zero, and leaves out our own polls") {
  reading.own[Unit::requests] = 1;
  CHECK(read({{"web", 5000}}).total == 0);
  reading.own[Unit::requests] = 3;
  const auto flow = read({{"web", 5102}});
  CHECK(flow.total == 100);
  CHECK(flow.per_second == 10);
}

TEST_CASE_METHOD(CountedServer, "work since a restart counts, but not towards the rate") {
  reading.uptime = Seconds{5};
  read({{"web", 0}});
  reading.uptime = Seconds{15};
  read({{"web", 100}});
  reading.uptime = Seconds{4};
  const auto flow = read({{"web", 50000}});  // which only the uptime shows
  CHECK(flow.total == 50100);
  CHECK(flow.per_second == 10);
}

TEST_CASE_METHOD(CountedServer, "counts that outlive a reload are not work again") {
  const auto [lifetime, loaded, gain] = GENERATE(table<double, double, double>({
      {5e8, 5e8 + 3000, 1000},
      {0, 2000, 0},
      {5e8, 5e8 + 1900, 0},  // saved before our last reading
      {5e8, 1e8, 0},         // saved long ago
      {5e8, 700, 700},       // not saved
  }));
  CAPTURE(lifetime, loaded);
  reading.may_outlive_process = reading.parts_reset_together = true;
  if (GENERATE(true, false)) reading.uptime = Seconds{9000};
  read({{"web", lifetime}});
  if (reading.uptime) reading.uptime = Seconds{9010};
  read({{"web", lifetime + 2000}});
  if (reading.uptime) reading.uptime = Seconds{4};
  CHECK(read({{"web", loaded}}).total == 2000 + gain);
  if (reading.uptime) reading.uptime = Seconds{14};
  CHECK(read({{"web", loaded + 500}}).total == 2500 + gain);
}

TEST_CASE_METHOD(CountedServer, "a server that could keep its counts, and does not, loses none to reloads in a row") {
  reading.may_outlive_process = reading.parts_reset_together = true;
  reading.uptime = Seconds{9000};
  read({{"web", 5e8}});
  reading.uptime = Seconds{4};
  for (int reload = 1; reload <= 8; ++reload) {
    reading.process = reload;
    CHECK(read({{"web", 1000}}).total == 1000 * reload);
  }
  reading.uptime = Seconds{14};
  CHECK(read({{"web", 1e6}}).total == 1e6 + 7000);
  reading.process = 9;  // and now it is set up to keep them
  reading.uptime = Seconds{4};
  CHECK(read({{"web", 1e9}}).total == 1e6 + 7000);
}

TEST_CASE_METHOD(CountedServer, "an uptime that stood still while the server was frozen is no restart") {
  for (int turn = 0; turn < 10; ++turn) {
    reading.uptime = Seconds{500 + turn};
    CHECK(read({{"web", 1e6 + 100 * turn}}).total == 100 * turn);
  }
}

TEST_CASE_METHOD(CountedServer, "one frontend that falls shows that all were reset") {
  reading.parts_reset_together = GENERATE(true, false);
  read({{"web", 900}, {"api", 10}});
  CHECK(read({{"web", 100}, {"api", 30}}).total == (reading.parts_reset_together ? 130 : 120));
}

TEST_CASE_METHOD(CountedServer, "another server's past is not work") {
  SECTION("by its uptime") {
    reading.uptime = Seconds{9000};
    read({{"web", 900}});
    reading.uptime = Seconds{500};
    CHECK(read({{"web", 1000}}).total == 0);
  }
  SECTION("by its size") {
    read({{"web", 9e6}});
    CHECK(read({{"web", 8e6}}).total == 0);
    CHECK(read({{"web", 8e6 + 5}, {"api", 7e6}}).total == 0);
    CHECK(read({{"web", 8e6 + 10}, {"api", 7e6 + 1}}).total == 6);
  }
}

TEST_CASE_METHOD(CountedServer, "another process has restarted, however young the last one was") {
  reading.uptime = Seconds{9};
  reading.process = 1;
  read({{"web", 40}});
  reading.uptime = Seconds{19};
  read({{"web", 140}});
  reading.uptime = Seconds{29};
  reading.process = 2;
  CHECK(read({{"web", 150}}).per_second == 10);
}

TEST_CASE_METHOD(CountedServer, "a counter that dips and comes back has done no work") {
  for (const double count : {5e6, 0.0, 0.0, 5e6}) CHECK(read({{"web", count}}).total == 0);
  CHECK(read({{"web", 6e6}}).total == 1e6);
}

TEST_CASE_METHOD(CountedServer, "processes that answer in turn give no figure, until one answers alone") {
  for (int turn = 0; turn < 6; ++turn) try_to_read({{"web", 1e6 + 500 * (turn % 2 == 0 ? 1 : 0)}});
  for (int turn = 0; turn < 100; ++turn) REQUIRE_FALSE(try_to_read({{"web", 1e6 + 500 * (turn % 2)}}));
  for (int turn = 0; turn < 60; ++turn) try_to_read({{"web", 2e6 + 10 * turn}});
  CHECK(read({{"web", 2e6 + 600}}).per_second == 1);
}

TEST_CASE_METHOD(CountedServer, "a new part counts from zero, and one that comes back from where it was") {
  read({{"web", 100}, {"api", 500}});
  CHECK(read({{"web", 110}, {"new", 7}}).total == 17);
  CHECK(read({{"web", 110}, {"api", 520}}).total == 37);
}

TEST_CASE_METHOD(CountedServer, "through any reloads that it is read around, the total is the users' work") {
  Random random{GENERATE(range(0, 20))};
  reading.parts_reset_together = true;
  std::map<std::string, double> counters{{"web", 1000}, {"api", 1000}};
  read(counters);
  double done = 0;
  for (int round = 0; round < 50; ++round) {
    const bool reloads = random.one_in(5);
    if (reloads) counters = {{"web", 0}, {"api", 0}};
    for (auto& [name, count] : counters) {
      const auto more = static_cast<double>(reloads ? 0 : 1 + random.below(900));
      count += more;
      done += more;
    }
    ++counters["web"];
    ++reading.own[Unit::requests];
    const auto total = read(counters).total;
    REQUIRE(total == done);
    if (reloads) done += 5, counters["web"] += 5, read(counters);
  }
}

TEST_CASE("a server's CPU time never falls, and a child that was missed is not counted twice") {
  model::ServerCpuTracker tracker{model::Origin::zero, Seconds{1}};
  double now = 0;
  const auto total = [&](const char* tree, double user) {
    return tracker.advance({at(now += 10), tree, "", Seconds{user}}).user.total;
  };
  CHECK(total("first", 100) == 0);
  CHECK(total("first", 60) == 0);
  CHECK(total("first", 104) == 4);
  CHECK(total("second", 900) == 4);
  CHECK(total("second", 901) == 5);
}

TEST_CASE("a child whose time is lost for good does not stop its server's clock") {
  model::ServerCpuTracker tracker{model::Origin::zero, Seconds{1}};
  model::Flow flow;
  double now = 0;
  for (const double user : {900, 902, 4, 6, 8, 10}) {
    flow = tracker.advance({at(now += 10), "tree", "", Seconds{user}}).user;
    if (now > 10) CHECK(flow.per_second == 0.2);
  }
  CHECK(flow.total == 6);
}

TEST_CASE_METHOD(SharedHost, "a unit's cost is the server's own, and its mitigations are all of the host's") {
  const auto all = snapshot();
  CHECK(work().cpu_seconds_each(Unit::transactions) == Approx(50e-6));
  CHECK(work().overhead->method == model::Method::profiler);
  const auto each = work().overhead_seconds_each(Unit::transactions).value();
  CHECK(each.value == Approx(50e-6 * (0.1 * 0.75 + 0.3 * 0.2)).epsilon(0.02));
  CHECK(each.value * transactions == Approx(10 * all.workload.overhead->ratio.value).epsilon(0.02));
}

TEST_CASE_METHOD(SharedHost, "without samples that are surely its own, a server's estimate rests on its system time") {
  const auto sharp = work().overhead->ratio;
  SECTION("the profiler is off") { profile.reset(); }
  SECTION("another server has the same name") { scale = 0.5; }
  const auto overhead = work().overhead.value();
  CHECK(overhead.method == model::Method::system_time);
  CHECK_FALSE(overhead.why_system_time.empty());
  CHECK(overhead.ratio.low < sharp.low);
  CHECK(overhead.ratio.high > sharp.high);
}

TEST_CASE_METHOD(SharedHost, "a server that is nearly idle has no cost for each unit") {
  SECTION("little work") { transactions = 20; }
  SECTION("little time") { scale = 0.01; }
  CHECK_FALSE(work().cpu_seconds_each(Unit::transactions));
  CHECK_FALSE(work().overhead_seconds_each(Unit::transactions));
}

TEST_CASE_METHOD(SharedHost, "with nothing priced, a unit has its CPU time and no overhead") {
  lines.clear();
  CHECK(work().cpu_seconds_each(Unit::transactions));
  CHECK_FALSE(work().overhead);
}

TEST_CASE("an outage moves neither the rate of work nor the cost of a unit") {
  constexpr double tps = 200;
  constexpr double cost = 300e-6;
  enum class Outage { restart, crash, cpu_unread };
  const auto outage = GENERATE(Outage::restart, Outage::crash, Outage::cpu_unread);
  const double load_meanwhile = outage == Outage::cpu_unread ? 4 : 0;  // against the usual
  model::Tracker tracker{{}};
  double done = 0;
  double cpu = 0;
  int figures_since = 0;
  for (int second = 0; second < 300; second += 5) {
    CAPTURE(outage, second);
    const bool is_out = second > 100 && second <= 160;
    const bool is_after = second > 160;
    const bool is_new_process = is_after && outage != Outage::crash;
    const double work = 5 * tps * (is_out ? load_meanwhile : 1);
    done = outage == Outage::crash && is_out ? 0 : done + work;
    cpu += work * cost;

    model::Readings readings;
    if (!is_out || outage == Outage::cpu_unread) {
      const Seconds started{is_after && outage == Outage::restart ? 160 : 0};
      const model::PostgresCounts counts{{model::PostgresCount::commits, static_cast<std::uint64_t>(done)},
                                         {model::PostgresCount::rollbacks, 0}};
      readings.postgres["postgres"] = {at(second), {.started = started, .clock = Seconds{second}}, {{1, {"", counts}}}};
    }
    if (!is_out) readings.server_cpu["postgres"] = {at(second), is_new_process ? "new" : "old", "", Seconds{cpu}};
    const auto found = tracker.advance(readings, {}, at(second)).work["postgres"];
    if (!is_after) continue;

    if (outage != Outage::cpu_unread) CHECK(found.units.at(Unit::transactions).per_second.value_or(tps) == Approx(tps));
    CHECK(found.cpu_seconds_each(Unit::transactions).value_or(cost) == Approx(cost));
    figures_since += static_cast<int>(found.cpu_seconds_each(Unit::transactions).has_value());
  }
  CHECK(figures_since >= 25);
}
