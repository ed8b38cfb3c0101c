#include "exporter/history/schema.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <array>

#include "exporter/history/repeats.hpp"
#include "exporter/history/tables.hpp"

namespace exporter {
namespace {

constexpr int our_application_id = 0x4d495458;  // "MITX"

// Each makes the next version. Users have files of every released one, so add to the end, and never edit.
constexpr std::array migrations{R"(
CREATE TABLE epochs (id INTEGER PRIMARY KEY, start REAL NOT NULL, facts TEXT NOT NULL, floor TEXT);
CREATE TABLE intervals (
  id INTEGER PRIMARY KEY, epoch INTEGER NOT NULL, start REAL NOT NULL, seconds REAL NOT NULL,
  system REAL, cpu REAL, steal REAL, iops REAL, disk_latency_ms REAL, cpus REAL, cycle_seconds REAL,
  syscall REAL, context_switch REAL, page_fault REAL, tlb_refill REAL, tcp_round_trip REAL,
  verw REAL, ssbd REAL, indirect_branch REAL, fsync REAL);
CREATE TABLE sources (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE work (
  interval INTEGER NOT NULL, source INTEGER NOT NULL,
  transactions REAL, queries REAL, requests REAL, operations REAL, connections REAL,
  system REAL, cpu REAL, rows_read REAL, rows_written REAL, postgres_version REAL,
  PRIMARY KEY (interval, source)) WITHOUT ROWID;
CREATE TRIGGER work_goes_too AFTER DELETE ON intervals BEGIN DELETE FROM work WHERE interval = old.id; END;
)",
                                R"(
CREATE TEMP TABLE format_1 AS SELECT * FROM intervals;
DROP TABLE intervals;
CREATE TABLE intervals (
  id INTEGER PRIMARY KEY, epoch INTEGER NOT NULL, start REAL NOT NULL, seconds REAL NOT NULL,
  system REAL, cpu REAL, steal REAL, iops REAL, disk_latency_ms REAL, cpus REAL, cycle_seconds REAL,
  overhead REAL, overhead_low REAL, overhead_high REAL);
INSERT INTO intervals
  SELECT id, epoch, start, seconds, system, cpu, steal, iops, disk_latency_ms, cpus, cycle_seconds, NULL, NULL, NULL
  FROM format_1;
CREATE TABLE probes (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO probes (name) VALUES ('syscall'), ('context_switch'), ('page_fault'), ('tlb_refill'), ('tcp_round_trip'),
  ('verw'), ('ssbd'), ('indirect_branch'), ('fsync');
CREATE TABLE probe_costs (
  interval INTEGER NOT NULL, probe INTEGER NOT NULL, seconds REAL NOT NULL,
  PRIMARY KEY (interval, probe)) WITHOUT ROWID;
INSERT INTO probe_costs
  SELECT format_1.id, probes.id, CASE name
    WHEN 'syscall' THEN syscall WHEN 'context_switch' THEN context_switch WHEN 'page_fault' THEN page_fault
    WHEN 'tlb_refill' THEN tlb_refill WHEN 'tcp_round_trip' THEN tcp_round_trip WHEN 'verw' THEN verw
    WHEN 'ssbd' THEN ssbd WHEN 'indirect_branch' THEN indirect_branch WHEN 'fsync' THEN fsync END AS cost
  FROM format_1 CROSS JOIN probes NOT INDEXED WHERE cost IS NOT NULL;
DROP TABLE format_1;
CREATE TABLE recent_workload (
  hour INTEGER NOT NULL, defences TEXT NOT NULL, demand TEXT NOT NULL, PRIMARY KEY (hour, defences));
CREATE TRIGGER details_go_too AFTER DELETE ON intervals BEGIN
  DELETE FROM work WHERE interval = old.id;
  DELETE FROM probe_costs WHERE interval = old.id;
END;
)",
                                "-- Format 3 has the same tables, but no time in them was recorded twice.",
                                R"(
CREATE TABLE kernel_profiles (interval INTEGER PRIMARY KEY, profile BLOB NOT NULL);
CREATE TRIGGER profile_goes_too AFTER DELETE ON intervals BEGIN DELETE FROM kernel_profiles WHERE interval = old.id; END;
)",
                                "CREATE TABLE recorded_on (host TEXT NOT NULL)"};
constexpr std::size_t first_without_repeats = 3;
constexpr auto in_memory = ":memory:";

int number_from(const SQLite::Database& database, const char* query) {
  SQLite::Statement statement{database, query};
  statement.executeStep();
  return statement.getColumn(0).getInt();
}

// A repeat goes back in time, which few files do. The others need not be loaded or written.
bool goes_back_in_time(const SQLite::Database& database) {
  return number_from(database, R"(
      SELECT count(*) FROM (SELECT start < lag(start) OVER (ORDER BY rowid) AS is_back FROM intervals) WHERE is_back)") >
         0;
}

void copy_into(SQLite::Database& copy, SQLite::Database& database) {
  if (const int result = SQLite::Backup{copy, database}.executeStep(); result != SQLITE_DONE) {
    throw SQLite::Exception{::sqlite3_errstr(result), result};
  }
}

}  // namespace

int schema_version_of(const SQLite::Database& database) {
  const int version = number_from(database, "PRAGMA user_version");
  if (version > std::ssize(migrations)) {
    throw std::runtime_error{
        fmt::format("it is from a newer version of the exporter (format {}), and is left as it is", version)};
  }
  const bool is_ours = version > 0 ? number_from(database, "PRAGMA application_id") == our_application_id
                                   : version == 0 && number_from(database, "SELECT count(*) FROM sqlite_master") == 0;
  if (!is_ours) throw std::runtime_error{"it is another program's database, and is left as it is"};
  return version;
}

void migrate(SQLite::Database& database) {
  const auto version = static_cast<std::size_t>(schema_version_of(database));
  if (version == migrations.size()) return;
  const bool may_repeat = version > 0 && version < first_without_repeats && goes_back_in_time(database);
  // A clock that was set back for good looks like a repeat, so what is dropped must not be lost.
  if (may_repeat && database.getFilename() != in_memory) {
    SQLite::Database kept{database.getFilename() + ".old", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE};
    copy_into(kept, database);
  }
  SQLite::Transaction transaction{database};
  for (auto next = version; next < migrations.size(); ++next) database.exec(migrations.at(next));
  if (may_repeat) tables::replace_all(database, without_repeats(tables::whole_history(database)));
  database.exec(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", our_application_id, migrations.size()));
  transaction.commit();
}

std::unique_ptr<SQLite::Database> migrated_copy(SQLite::Database& database) {
  if (schema_version_of(database) == std::ssize(migrations)) return nullptr;
  auto copy = std::make_unique<SQLite::Database>(in_memory, SQLite::OPEN_READWRITE);
  copy_into(*copy, database);
  copy->exec("PRAGMA temp_store = MEMORY");
  migrate(*copy);
  return copy;
}

}  // namespace exporter
