#include <mysql.h>

#include <atomic>
#include <memory>

#include "collectors/fields.hpp"
#include "collectors/servers/masking.hpp"
#include "collectors/servers/mysql_connection.hpp"
#include "collectors/servers/server.hpp"

namespace collectors {
namespace {

// Com_commit misses autocommit, and Handler_commit doubles with the binary log.
constexpr auto status_query = "SHOW GLOBAL STATUS WHERE Variable_name IN ('Questions', 'Uptime')";
// The column that says whether a counter is on has another name from MariaDB 10.5.
constexpr auto commits_query =
    "SELECT * FROM information_schema.INNODB_METRICS "
    "WHERE NAME IN ('trx_rw_commits', 'trx_ro_commits', 'trx_nl_ro_commits')";
constexpr std::size_t commit_counters = 3;
constexpr std::size_t most_reply_rows = 100;

using MysqlRow = std::map<std::string, std::string>;  // by the column's name in lower case

class MysqlSession {
 public:
  MysqlSession(const MysqlLogin& login, std::shared_ptr<std::atomic<std::uint64_t>> own_queries)
      : server_{connect_to_mysql(login)}, own_queries_{std::move(own_queries)} {
    // With no timeout of our own, a hung server's sessions stay countable. This ends the wait for a host that has gone.
    os::give_up_on_vanished_host(::mysql_get_socket(server_.get()));
    peer_ = os::peer_of(::mysql_get_socket(server_.get()));
  }

  Reply read() {
    model::WorkReading reading;
    if (const auto commits = count_commits()) reading.parts["innodb"][model::Unit::transactions] = *commits;
    std::map<std::string, double> status;
    for (auto& row : query(status_query)) {
      status[base::lowercase(row["variable_name"])] = static_cast<double>(to_count(row["value"], "the status"));
    }
    if (!status.contains("questions")) throw Refused{"the server's status has no Questions"};
    reading.read_at = std::chrono::steady_clock::now();
    reading.parts["server"][model::Unit::queries] = status["questions"];
    reading.own[model::Unit::queries] = static_cast<double>(*own_queries_);
    if (status.contains("uptime")) reading.uptime = base::Seconds{status["uptime"]};
    return {std::move(reading), peer_};
  }

 private:
  // Nothing unless all the counters are on, and we may see them.
  std::optional<double> count_commits() try {
    if (!may_see_commits_) return std::nullopt;
    auto rows = query(commits_query);
    double commits = 0;
    for (auto& row : rows) {
      if (row["enabled"] != "1" && row["status"] != "enabled") return std::nullopt;
      commits += static_cast<double>(to_count(row["count"], "INNODB_METRICS"));
    }
    return rows.size() == commit_counters ? std::optional{commits} : std::nullopt;
  } catch (const Refused&) {
    may_see_commits_ = false;
    return std::nullopt;
  }

  std::vector<MysqlRow> query(const char* text) {
    const bool has_failed = ::mysql_query(server_.get(), text) != 0;
    if (!has_failed || !is_client_error(server_.get())) ++*own_queries_;
    const std::unique_ptr<MYSQL_RES, decltype(&::mysql_free_result)> result{
        has_failed ? nullptr : ::mysql_use_result(server_.get()), &::mysql_free_result};
    if (!result) throw_mysql_error(server_.get());

    std::vector<MysqlRow> rows;
    while (char* const* cells = ::mysql_fetch_row(result.get())) {
      if (rows.size() == most_reply_rows) throw base::ParseError{"the reply has more than 100 rows"};
      auto& row = rows.emplace_back();
      for (unsigned index = 0; index < ::mysql_num_fields(result.get()); ++index) {
        if (cells[index] != nullptr)
          row[base::lowercase(::mysql_fetch_field_direct(result.get(), index)->name)] = cells[index];
      }
    }
    if (::mysql_errno(server_.get()) != 0) throw_mysql_error(server_.get());
    return rows;
  }

  MysqlConnection server_;
  std::shared_ptr<std::atomic<std::uint64_t>> own_queries_;
  os::Peer peer_;
  bool may_see_commits_ = true;
};

}  // namespace

Connect mysql(const Target& target, const Options& /*options*/) {
  // A connection string in a file's place would be quoted by the error that it cannot be read.
  if (target.address.empty() || target.address.find_first_of("@=") != std::string::npos) {
    throw base::ParseError{"expected the path of an option file, with no @ or = in it"};
  }
  start_mysql_library();
  return [file = target.address, own_queries = std::make_shared<std::atomic<std::uint64_t>>()]() -> Poll {
    const auto login = read_option_file(file);
    return connect_masking({login["password"] == nullptr ? "" : login["password"]}, [&]() -> Poll {
      return [session = std::make_shared<MysqlSession>(login, own_queries)] { return session->read(); };
    });
  };
}

}  // namespace collectors
