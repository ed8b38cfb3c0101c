#include <atomic>
#include <memory>
#include <pqxx/pqxx>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "collectors/servers/masking.hpp"
#include "collectors/servers/postgres_dsn.hpp"
#include "collectors/servers/server.hpp"
#include "os/socket.hpp"

namespace collectors {
namespace {

using model::PostgresCount;

// SET LOCAL, because PgBouncer rejects startup options and hands a plain SET on to other clients.
constexpr auto own_limits = "SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = '1s'; ";

constexpr auto count_columns = std::to_array<std::pair<PostgresCount, const char*>>({
    {PostgresCount::commits, "xact_commit"},
    {PostgresCount::rollbacks, "xact_rollback"},
    {PostgresCount::returned, "tup_returned"},
    {PostgresCount::fetched, "tup_fetched"},
    {PostgresCount::inserted, "tup_inserted"},
    {PostgresCount::updated, "tup_updated"},
    {PostgresCount::deleted, "tup_deleted"},
    {PostgresCount::blocks_hit, "blks_hit"},
    {PostgresCount::blocks_read, "blks_read"},
    {PostgresCount::sessions, "sessions"},
});
// These are SQLSTATE codes, which unlike the messages are the same in every language.
constexpr auto insufficient_privilege = "42501";
constexpr auto query_canceled = "57014";
constexpr int counts_sessions_since = 140000;
constexpr int times_out_at_once_since = 130000;

// The row with OID 0 is for shared catalogs, which are not the users' work. Asking for the snapshot takes no write id.
std::string statistics_query(int server_version) {
  std::string query = "SELECT ";
  for (const auto& [count, column] : count_columns) {
    const bool is_missing = count == PostgresCount::sessions && server_version < counts_sessions_since;
    query.append(is_missing ? "NULL" : column).append(", ");
  }
  return query + R"(
       datid, datname, datname = pg_catalog.current_database() AS is_own,
       pg_catalog.current_setting('track_counts') = 'on' AS is_counting,
       pg_catalog.current_setting('server_version') AS version, pg_catalog.pg_is_in_recovery() AS is_standby,
       pg_catalog.date_part('epoch', pg_catalog.pg_postmaster_start_time()) AS started,
       pg_catalog.date_part('epoch', pg_catalog.now()) AS clock, pg_catalog.pg_backend_pid() AS backend,
       pg_catalog.current_setting('synchronous_commit') <> 'off' AND pg_catalog.current_setting('fsync') = 'on' AS waits,
       pg_catalog.txid_snapshot_xmax(pg_catalog.txid_current_snapshot()) AS next_write_id
FROM pg_catalog.pg_stat_database WHERE datid <> 0 LIMIT 100001)";
}
constexpr std::size_t most_databases = 100000;

// Shared by the current session and those abandoned, which may still wake up and finish.
struct Shared {
  PostgresTarget target;
  std::atomic<bool> server_was_seen = false;
  std::atomic<std::uint64_t> own_commits = 0;
  std::atomic<std::uint64_t> own_rollbacks = 0;
  std::atomic<std::uint64_t> own_sessions = 0;
};

std::string one_line(const std::exception& error) { return base::join(base::words(error.what()), " "); }

model::PostgresReading to_reading(const pqxx::result& rows) {
  if (rows.empty()) throw base::ParseError{"pg_stat_database is empty"};
  if (static_cast<std::size_t>(rows.size()) > most_databases) throw base::ParseError{"more than 100,000 databases"};
  const auto first = rows[0];
  if (!first["is_counting"].as<bool>()) throw Refused{"track_counts is off, so the server counts nothing"};

  model::PostgresReading reading{.read_at = std::chrono::steady_clock::now(),
                                 .server = {.version = base::to_label(base::cut(first["version"].c_str(), ' ').first),
                                            .standby = first["is_standby"].as<bool>(),
                                            .started = base::Seconds{first["started"].as<double>()},
                                            .clock = base::Seconds{first["clock"].as<double>()},
                                            .commits_wait_for_disk = first["waits"].as<bool>()},
                                 .next_write_id = first["next_write_id"].as<std::uint64_t>()};
  for (const auto& row : rows) {
    const auto oid = row["datid"].as<std::uint32_t>();
    if (row["is_own"].as<bool>()) reading.own_database = oid;
    auto& database = reading.databases[oid];
    database.name = base::to_label(row["datname"].c_str());
    int column = 0;
    for (const auto& [count, name] : count_columns) {
      if (const auto cell = row[column++]; !cell.is_null()) database.counts[count] = cell.as<std::uint64_t>();
    }
  }
  return reading;
}

class PostgresSession {
 public:
  explicit PostgresSession(std::shared_ptr<Shared> shared)
      : shared_{std::move(shared)},
        connection_{shared_->target.connection_string},
        peer_{os::peer_of(connection_.sock())} {
    peer_.port.reset();  // with the backend's own word on it, there is no need to search
    shared_->server_was_seen = true;
    ++shared_->own_sessions;
    ++shared_->own_commits;  // a backend starts up inside a transaction
  }

  Reply read() {
    const model::PostgresCounts own_counts{{PostgresCount::commits, shared_->own_commits},
                                           {PostgresCount::rollbacks, shared_->own_rollbacks},
                                           {PostgresCount::sessions, shared_->own_sessions}};
    const auto rows = query();
    auto reading = to_reading(rows);
    reading.own_counts = own_counts;
    return {std::move(reading), peer_, rows[0]["backend"].as<int>()};
  }

 private:
  pqxx::result query() {
    // Asked first, because libpqxx 6 leaks a little memory for each query on a broken connection.
    if (os::peer_has_closed(connection_.sock())) throw ConnectionLost{"the server closed the connection"};
    try {
      auto rows = in_one_transaction(statistics_query(connection_.server_version()));
      ++shared_->own_commits;
      return rows;
    } catch (const std::exception& error) {
      if (!connection_.is_open()) throw ConnectionLost{"the connection to the server was lost"};
      ++shared_->own_rollbacks;
      const auto* of_server = dynamic_cast<const pqxx::sql_error*>(&error);
      const std::string state = of_server == nullptr ? "" : of_server->sqlstate();
      if (state == insufficient_privilege) throw Refused{one_line(error), base::Trouble::permission_denied};
      throw base::Failure{one_line(error), state == query_canceled ? base::Trouble::timeout : base::Trouble::other};
    }
  }

  pqxx::result in_one_transaction(const std::string& query) {
    pqxx::nontransaction statements{connection_};
    // One message is one transaction. But before version 13, a timeout applies only from the next message on.
    if (connection_.server_version() >= times_out_at_once_since) return statements.exec(own_limits + query);
    statements.exec(std::string{"BEGIN; "} + own_limits + "SET LOCAL idle_in_transaction_session_timeout = '5s'");
    auto rows = statements.exec(query);
    statements.exec("COMMIT");
    return rows;
  }

  std::shared_ptr<Shared> shared_;
  pqxx::connection connection_;
  os::Peer peer_;
#if PQXX_VERSION_MAJOR < 7
  pqxx::quiet_errorhandler no_notices_on_stderr_{connection_};
#endif
};

// What to do about a login that was refused, if that can be told. It follows the server's own words.
std::string remedy_for(const PostgresTarget& target, const std::string& message) {
  const auto trouble = trouble_in_connecting(message);
  const std::string or_turn_off = target.is_default ? " To leave the server alone, give --no-collector.postgres." : "";
  const auto create_role = [&] {
    const bool is_the_services = !target.is_default || role_of(target) == "mitigation_exporter";
    return "run this in psql: " + statement_that_creates_role(target) +
           (is_the_services ? "" : " The installed service needs only the role mitigation_exporter.") + or_turn_off;
  };
  if (says_role_is_missing(message)) return ". To mend that, " + create_role();
  if (!target.is_default) return "";
  if (trouble == base::Trouble::login_refused)
    return ". Give the exporter a login in DATA_SOURCE_NAME, or allow peer logins in pg_hba.conf." + or_turn_off;
  // A server that speaks another language gives no sign that we could read.
  if (trouble != base::Trouble::other) return "";
  return ". If the exporter has no role yet, " + create_role();
}

[[noreturn]] void explain_failure(Shared& shared, const std::string& message) {
  const bool no_socket = trouble_in_connecting(message) == base::Trouble::missing_file;
  if (no_socket && shared.target.is_default && !shared.server_was_seen) throw base::Unavailable{"no local server"};
  shared.server_was_seen = true;
  throw_connection_failure(message, remedy_for(shared.target, message));
}

Poll open_session(const std::shared_ptr<Shared>& shared) {
  try {
    return [session = std::make_shared<PostgresSession>(shared)] { return session->read(); };
  } catch (const pqxx::failure& error) {
    explain_failure(*shared, one_line(error));
  }
}

}  // namespace

Connect postgres(const Target& target, const Options& /*options*/) {
  auto shared = std::make_shared<Shared>();
  shared->target = postgres_target(target.address);
  return [shared] { return connect_masking(passwords_of(shared->target), [&] { return open_session(shared); }); };
}

}  // namespace collectors
