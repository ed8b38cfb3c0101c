#include "model/work/postgres_load.hpp"

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/time.hpp"

namespace {

using base::Seconds;
using model::PostgresCount;

// A server whose counters the test sets. We are connected to database 1.
struct Server {
  explicit Server(std::size_t most_named = 20) : tracker{model::Origin::zero, Seconds{10}, most_named} {
    reading.own_database = 1;
    reading.own_counts = {{PostgresCount::commits, 0}, {PostgresCount::rollbacks, 0}};
    reading.server.clock = Seconds{1000};
    create(1, "postgres", 500);
  }

  void create(std::uint32_t oid, const std::string& name, std::uint64_t committed) {
    reading.databases[oid] = {name, {{PostgresCount::commits, committed}, {PostgresCount::rollbacks, 0}}};
  }

  std::uint64_t& commits(std::uint32_t oid) { return reading.databases.at(oid).counts[PostgresCount::commits]; }

  model::PostgresLoad poll(double after = 10) {
    reading.read_at += Seconds{after};
    reading.server.clock += Seconds{after};
    return tracker.advance(reading);
  }

  model::PostgresReading reading;
  model::PostgresTracker tracker;
};

std::string databases_in(const model::PostgresLoad& load) {
  std::string names;
  for (const auto& [name, flow] : load.transactions_by_database) names += name + " ";
  return names;
}

}  // namespace

TEST_CASE("TPS is commits and rollbacks, in total and per database") {
  Server server;
  server.create(2, "shop", 7000);
  CHECK_FALSE(server.poll().transactions.per_second);
  server.commits(2) += 900;
  server.reading.databases[2].counts[PostgresCount::rollbacks] += 100;
  auto load = server.poll();
  CHECK(load.transactions.total == 1000);
  CHECK(load.transactions.per_second == 100);
  CHECK(load.counts[PostgresCount::commits].per_second == 90);
  CHECK(load.transactions_by_database["shop"].per_second == 100);
  CHECK(load.transactions_by_database["postgres"].per_second == 0);
}

TEST_CASE("a new session is no transaction, and the server's own counters stay as they are") {
  Server server;
  auto& sessions = server.reading.databases.at(1).counts[PostgresCount::sessions];
  server.reading.own_counts[PostgresCount::sessions] = 0;
  server.poll();
  server.commits(1) += 2 * 1190 + 1;
  sessions += 1190 + 1;
  server.reading.own_counts = {
      {PostgresCount::commits, 1}, {PostgresCount::rollbacks, 0}, {PostgresCount::sessions, 1}};
  auto load = server.poll();
  CHECK(load.transactions.per_second == 119);
  CHECK(load.transactions_by_database["postgres"].per_second == 119);
  CHECK(load.counts[PostgresCount::commits].per_second == 238);
}

TEST_CASE("our own transactions are left out, however late the server books them") {
  const int seed = GENERATE(range(0, 30));
  CAPTURE(seed);
  Random random{seed};
  Server server;
  server.poll();
  std::uint64_t unbooked = 0;
  std::uint64_t users = 0;
  for (int poll = 0; poll < 50; ++poll) {
    ++server.reading.own_counts[PostgresCount::commits];
    ++unbooked;
    if (random.one_in(3)) server.commits(1) += std::exchange(unbooked, 0);
    const auto done = random.one_in(2) ? random.below(5) : 0;
    users += done;
    server.commits(1) += done;
    REQUIRE(server.poll().transactions.total <= static_cast<double>(users));
  }
  server.commits(1) += unbooked;
  CHECK(server.poll().transactions.total == static_cast<double>(users));
}

TEST_CASE("after a reset the new count is work, but too little to give a rate") {
  Server server;
  server.poll();
  server.commits(1) += 1000;
  server.poll();
  server.commits(1) = 30;
  const auto load = server.poll();
  CHECK(load.transactions.total == 1030);
  CHECK(load.transactions.per_second == 100);
}

TEST_CASE("a database that is dropped and made again continues its series") {
  Server server;
  server.create(2, "shop", 100);
  server.poll();
  server.commits(2) += 50;
  server.poll();
  server.reading.databases.erase(2);
  server.create(3, "shop", 400);
  CHECK(server.poll().transactions_by_database["shop"].total == 450);

  server.reading.databases.erase(3);
  const auto load = server.poll();
  CHECK(load.transactions.total == 450);
  CHECK(databases_in(load) == "postgres ");
}

TEST_CASE("a restart keeps counting, and a failover does not leap") {
  Server server;
  server.poll();
  server.reading.server.started = server.reading.server.clock + Seconds{3};
  server.commits(1) += 20;
  CHECK(server.poll().transactions.total == 20);

  server.reading.server.started = Seconds{5};
  server.commits(1) += 9000000;
  CHECK(server.poll().transactions.total == 20);
  server.commits(1) += 5;
  CHECK(server.poll().transactions.total == 25);
}

TEST_CASE("another cluster that starts at the same address does not leap, and a busy one's restart loses nothing") {
  const auto [usual_tps, counted] = GENERATE(table<std::uint64_t, double>({{0, 0}, {5000, 50000 + 40000}}));
  Server server;
  server.poll();
  server.commits(1) += usual_tps * 10;
  server.poll();
  server.reading.server.started = server.reading.server.clock + Seconds{3};
  server.commits(1) += 40000;
  CHECK(server.poll().transactions.total == counted);
}

TEST_CASE("the busiest databases are named and the rest pooled") {
  Server server{2};
  for (std::uint32_t oid = 2; oid < 1000; ++oid) server.create(oid, "db" + std::to_string(oid), oid);
  server.poll();
  for (std::uint32_t oid = 2; oid < 1000; ++oid) server.commits(oid) += 10;
  auto load = server.poll();
  CHECK(databases_in(load) == "(other) db998 db999 ");
  CHECK(load.transactions_by_database["(other)"].total == 9960);
  CHECK(load.transactions.total == 9980);
}

TEST_CASE("a database gives up its series only to one that is clearly busier, for long enough") {
  const auto [named_each_minute, waiting_each_minute, in_the_end] =
      GENERATE(table<int, int, std::string>({{2, 600, "(other) new "},
                                             {1, 4, "(other) postgres "},
                                             {6000, 9000, "(other) postgres "},
                                             {6000, 60000, "(other) new "}}));
  Server server{1};
  server.create(2, "new", 0);
  server.poll();
  for (int minute = 1; minute <= 30; ++minute) {
    server.commits(1) += static_cast<std::uint64_t>(named_each_minute);
    server.commits(2) += static_cast<std::uint64_t>(waiting_each_minute);
    CHECK(databases_in(server.poll(60)) == (minute < 10 ? "(other) postgres " : in_the_end));
  }
}
