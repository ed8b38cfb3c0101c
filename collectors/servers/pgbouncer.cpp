#include <libpq-fe.h>

#include <atomic>
#include <memory>

#include "collectors/fields.hpp"
#include "collectors/servers/masking.hpp"
#include "collectors/servers/postgres_dsn.hpp"
#include "collectors/servers/replies.hpp"
#include "collectors/servers/server.hpp"

// libpqxx cannot connect to the admin console, so this uses libpq.

namespace collectors {
namespace {

constexpr int most_pooled_databases = 100000;

std::string last_error_of(const PGconn* console) { return base::join(base::words(PQerrorMessage(console)), " "); }

model::WorkReading show_stats(PGconn* console) {
  const std::unique_ptr<PGresult, decltype(&PQclear)> stats{PQexec(console, "SHOW STATS"), &PQclear};
  if (PQresultStatus(stats.get()) == PGRES_TUPLES_OK) return parse_show_stats(stats.get());
  if (PQstatus(console) != CONNECTION_OK) throw ConnectionLost{"the connection to the server was lost"};
  throw Refused{"this is not PgBouncer's admin console: " + last_error_of(console)};
}

bool shares_its_port(PGconn* console) {
  const std::unique_ptr<PGresult, decltype(&PQclear)> config{PQexec(console, "SHOW CONFIG"), &PQclear};
  for (int row = 0; PQnfields(config.get()) >= 2 && row < PQntuples(config.get()); ++row) {
    if (PQgetvalue(config.get(), row, 0) == std::string_view{"so_reuseport"}) {
      return PQgetvalue(config.get(), row, 1) != std::string_view{"0"};
    }
  }
  return false;
}

Poll open_console(const std::string& dsn, int session) {
  const std::shared_ptr<PGconn> console{PQconnectdb(dsn.c_str()), &PQfinish};
  if (PQstatus(console.get()) != CONNECTION_OK) throw_connection_failure(last_error_of(console.get()));
  PQsetNoticeProcessor(
      console.get(), [](void* /*nothing*/, const char* /*notice*/) {}, nullptr);
  const auto peer = os::peer_of(PQsocket(console.get()));
  // The kernel then gives each new connection to any one of the processes, and each has counters of its own.
  const bool may_be_another = peer.port && shares_its_port(console.get());
  return [=] {
    auto stats = show_stats(console.get());
    if (may_be_another) stats.process = session;
    stats.may_outlive_process = may_be_another;
    return Reply{std::move(stats), peer};
  };
}

}  // namespace

model::WorkReading parse_show_stats(const PGresult* stats) {
  const auto column = [&](const char* name) {
    const int index = PQfnumber(stats, name);
    return index >= 0 ? index : throw Refused{std::string{"SHOW STATS has no "} + name + "; it needs PgBouncer 1.8"};
  };
  if (PQntuples(stats) > most_pooled_databases) throw base::ParseError{"more than 100,000 databases"};
  model::WorkReading reading{.read_at = std::chrono::steady_clock::now()};
  // A pooler that has served nobody yet lists nothing but its console.
  reading.parts[""] = {{model::Unit::transactions, 0}, {model::Unit::queries, 0}};
  for (int row = 0; row < PQntuples(stats); ++row) {
    const auto count = [&](const char* name) {
      return static_cast<double>(to_count(PQgetvalue(stats, row, column(name)), "SHOW STATS"));
    };
    const std::string database = PQgetvalue(stats, row, column("database"));
    if (database == "pgbouncer") continue;  // the console, and so our own polls
    reading.parts[database] = {{model::Unit::transactions, count("total_xact_count")},
                               {model::Unit::queries, count("total_query_count")}};
  }
  return reading;
}

Connect pgbouncer(const Target& target, const Options& /*options*/) {
  return [console = postgres_target(target.address, {{"dbname", "pgbouncer"}, {"port", "6432"}}),
          sessions = std::make_shared<std::atomic<int>>()] {
    return connect_masking(passwords_of(console), [&] { return open_console(console.connection_string, ++*sessions); });
  };
}

}  // namespace collectors
