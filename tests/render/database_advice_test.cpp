#include "model/snapshot.hpp"
#include "render/words/advice.hpp"
#include "support/catch.hpp"

namespace {

// Rates, of a server whose clients give no cause for advice.
struct Clients {
  [[nodiscard]] std::vector<model::Advice> all_advice() const {
    using enum model::PostgresCount;
    const auto flow = [](double rate) { return model::Flow{.per_second = rate}; };
    model::Snapshot snapshot{.cpu = model::CpuLoad{.online_cpus = cpus}, .work = {{"postgres:main", {}}}};
    snapshot.work["pgbouncer"].units[model::Unit::transactions] = flow(pooled);
    snapshot.postgres["postgres:main"] = {{.commits_wait_for_disk = waits},
                                          flow(std::max(transactions - connections, 0.0)),
                                          {{commits, flow(transactions)},
                                           {sessions, flow(connections)},
                                           {inserted, flow(rows_written)},
                                           {returned, flow(rows_read)}},
                                          {},
                                          writes};
    if (system_cores) snapshot.work["postgres:main"].cpu = {.user = flow(1), .system = flow(*system_cores)};
    return model::advise(snapshot);
  }

  [[nodiscard]] std::string advice() const {
    std::string text;
    for (const auto& one : all_advice()) text.append(base::name_of(one.topic)).append(": " + render::advice_text(one));
    return text;
  }

  double transactions = 5000;
  double connections = 20;
  double pooled = 0;
  std::optional<double> writes = 1000;
  double rows_written = 4000;
  double rows_read = 200000;
  std::optional<double> system_cores;
  bool waits = true;
  std::size_t cpus = 4;
};

}  // namespace

TEST_CASE_METHOD(Clients, "short sessions should be pooled, unless they are") {
  CHECK(advice().empty());
  connections = 1000;
  CHECK_THAT(advice(),
             Contains("many_connections: PostgreSQL (main)") && Contains("1,000 new connections a second, with 4.0"));
  pooled = 100;
  CHECK_FALSE(advice().empty());
  pooled = 4000;
  CHECK(advice().empty());
}

TEST_CASE_METHOD(Clients, "a saving is not given where other work could account for all of the system time") {
  connections = 1000;
  system_cores = 1;
  CHECK(all_advice().at(0).saving.value().value > 0.5);
  system_cores = GENERATE(0.05, 0.0);
  CHECK_FALSE(all_advice().at(0).saving);
}

TEST_CASE_METHOD(Clients, "small commits should be grouped, if they wait for the disk") {
  rows_written = 1500;
  CHECK_THAT(advice(), Contains("small_commits") && Contains("1,000 writes a second, of 1.5 rows"));
  SECTION("they do not wait") { waits = false; }
  SECTION("they are few") { writes = rows_written = 50; }
  SECTION("they are savepoints in one transaction") { transactions = 10; }
  SECTION("their number is not known") { writes.reset(); }
  CHECK(advice().empty());
}

TEST_CASE_METHOD(Clients, "tiny reads should be cached, if they are very many") {
  rows_read = 5000;
  CHECK_THAT(advice(), Contains("tiny_reads") && Contains("4,000 read-only transactions a second, at 1.0 rows"));
  SECTION("the host is large") { cpus = 64; }
  SECTION("they read nothing") { rows_read = 0; }
  SECTION("most transactions write") { writes = 2800, rows_written = 20000; }
  CHECK(advice().empty());
}
