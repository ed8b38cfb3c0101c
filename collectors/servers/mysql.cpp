#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "collectors/fields.hpp"
#include "collectors/servers/mysql_login.hpp"
#include "collectors/servers/server.hpp"
#include "os/file.hpp"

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
constexpr std::size_t largest_packet = std::size_t{1} << 20U;

using MysqlRow = std::map<std::string, std::string>;  // by the column's name in lower case

void set_options(MYSQL* server, const MysqlLogin& login) {
  constexpr unsigned off = 0;
  constexpr unsigned tcp = MYSQL_PROTOCOL_TCP;
  ::mysql_options(server, MYSQL_OPT_LOCAL_INFILE, &off);
  ::mysql_options(server, MYSQL_OPT_MAX_ALLOWED_PACKET, &largest_packet);
  if (login.by_tcp) ::mysql_options(server, MYSQL_OPT_PROTOCOL, &tcp);
  std::map<std::string, mysql_option> texts{{"default-auth", MYSQL_DEFAULT_AUTH},
                                            {"plugin-dir", MYSQL_PLUGIN_DIR},
                                            {"server-public-key-path", MYSQL_SERVER_PUBLIC_KEY}};
  if (login.tls != MysqlLogin::Tls::off) {  // any of these would switch it on
    texts.insert({{"ssl-ca", MYSQL_OPT_SSL_CA},
                  {"ssl-capath", MYSQL_OPT_SSL_CAPATH},
                  {"ssl-cert", MYSQL_OPT_SSL_CERT},
                  {"ssl-key", MYSQL_OPT_SSL_KEY},
                  {"ssl-cipher", MYSQL_OPT_SSL_CIPHER},
                  {"ssl-crl", MYSQL_OPT_SSL_CRL},
                  {"ssl-crlpath", MYSQL_OPT_SSL_CRLPATH},
                  {"tls-version", MARIADB_OPT_TLS_VERSION}});
  }
  for (const auto& [name, option] : texts) {
    if (login[name] != nullptr) ::mysql_options(server, option, login[name]);
  }
  if (!login.tls) return;
  const auto uses_tls = static_cast<my_bool>(login.tls != MysqlLogin::Tls::off);
  const auto verifies = static_cast<my_bool>(login.tls == MysqlLogin::Tls::verified);
  ::mysql_options(server, MYSQL_OPT_SSL_ENFORCE, &uses_tls);
  ::mysql_options(server, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
#if MARIADB_PACKAGE_VERSION_ID >= 30400
  // From 3.4 the library accepts any certificate of a server on this host, unless it is given authorities to trust.
  const std::string_view host = login["host"] == nullptr ? "localhost" : login["host"];
  const bool is_local = host == "localhost" || host == "127.0.0.1" || host == "::1";
  if (verifies != 0 && is_local && login["ssl-ca"] == nullptr && login["ssl-capath"] == nullptr) {
    ::mysql_options(server, MYSQL_OPT_SSL_CAPATH, "/etc/ssl/certs");
  }
#endif
}

class MysqlSession {
 public:
  MysqlSession(const MysqlLogin& login, std::shared_ptr<std::atomic<std::uint64_t>> own_queries)
      : own_queries_{std::move(own_queries)} {
    set_options(server_.get(), login);
    if (::mysql_real_connect(server_.get(), login["host"], login["user"], login["password"], nullptr, login.port,
                             login["socket"], 0) == nullptr) {
      fail();
    }
    // Unless it verifies the server, the library goes on without TLS where none is offered.
    if (login.tls >= MysqlLogin::Tls::required && ::mysql_get_ssl_cipher(server_.get()) == nullptr) {
      throw Refused{"the option file asks for TLS, which the server does not offer"};
    }
    // With no timeout of our own, a hung server's sessions stay countable. This ends the wait for a host that has gone.
    os::give_up_on_vanished_host(::mysql_get_socket(server_.get()));
    peer_ = os::peer_of(::mysql_get_socket(server_.get()));
  }

  Reply read() {
    model::WorkReading reading;
    if (const auto commits = count_commits()) reading.parts["innodb"][model::Unit::transactions] = *commits;
    std::map<std::string, double> status;
    for (auto& row : query(status_query)) {
      status[model::lowercase(row["variable_name"])] = static_cast<double>(to_count(row["value"], "the status"));
    }
    if (!status.contains("questions")) throw Refused{"the server's status has no Questions"};
    reading.read_at = std::chrono::steady_clock::now();
    reading.parts["server"][model::Unit::queries] = status["questions"];
    reading.own[model::Unit::queries] = static_cast<double>(*own_queries_);
    if (status.contains("uptime")) reading.uptime = model::Seconds{status["uptime"]};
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
    if (!has_failed || !is_our_error()) ++*own_queries_;
    const std::unique_ptr<MYSQL_RES, decltype(&::mysql_free_result)> result{
        has_failed ? nullptr : ::mysql_use_result(server_.get()), &::mysql_free_result};
    if (!result) fail();

    std::vector<MysqlRow> rows;
    while (char* const* cells = ::mysql_fetch_row(result.get())) {
      if (rows.size() == most_reply_rows) throw os::ParseError{"the reply has more than 100 rows"};
      auto& row = rows.emplace_back();
      for (unsigned index = 0; index < ::mysql_num_fields(result.get()); ++index) {
        if (cells[index] != nullptr)
          row[model::lowercase(::mysql_fetch_field_direct(result.get(), index)->name)] = cells[index];
      }
    }
    if (::mysql_errno(server_.get()) != 0) fail();
    return rows;
  }

  [[nodiscard]] bool is_our_error() const {
    return IS_MYSQL_ERROR(::mysql_errno(server_.get())) || IS_MARIADB_ERROR(::mysql_errno(server_.get()));
  }

  [[noreturn]] void fail() const {
    const auto code = ::mysql_errno(server_.get());
    const std::string message = ::mysql_error(server_.get());
    const auto is_among = [&](std::initializer_list<unsigned> codes) { return std::ranges::count(codes, code) > 0; };
    if (is_among({CR_SERVER_GONE_ERROR, CR_SERVER_LOST, ER_SERVER_SHUTDOWN, ER_CONNECTION_KILLED}))
      throw ConnectionLost{message};
    if (is_our_error() ||
        is_among({ER_CON_COUNT_ERROR, ER_TOO_MANY_USER_CONNECTIONS, ER_USER_LIMIT_REACHED, ER_QUERY_INTERRUPTED}))
      throw std::runtime_error{message};
    throw Refused{message};
  }

  std::unique_ptr<MYSQL, decltype(&::mysql_close)> server_{::mysql_init(nullptr), &::mysql_close};
  std::shared_ptr<std::atomic<std::uint64_t>> own_queries_;
  os::Peer peer_;
  bool may_see_commits_ = true;
};

}  // namespace

Connect mysql(const Target& target, const Options& /*options*/) {
  // A connection string in a file's place would be quoted by the error that it cannot be read.
  if (target.address.empty() || target.address.find_first_of("@=") != std::string::npos) {
    throw os::ParseError{"expected the path of an option file, with no @ or = in it"};
  }
  ::mysql_library_init(0, nullptr, nullptr);  // it is not safe once there are threads
  return [file = target.address, own_queries = std::make_shared<std::atomic<std::uint64_t>>()]() -> Ask {
    const auto login = parse_option_file(os::read_file(file));
    return [session = std::make_shared<MysqlSession>(login, own_queries)] { return session->read(); };
  };
}

}  // namespace collectors
