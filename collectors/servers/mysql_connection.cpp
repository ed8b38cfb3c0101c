#include "collectors/servers/mysql_connection.hpp"

#include <errmsg.h>
#include <mysql/plugin_auth.h>
#include <mysqld_error.h>

#include <algorithm>

#include "collectors/servers/server.hpp"

// Connector/C goes on without TLS where the server offers none, and still takes the connection for a secure one. So
// each login starts with a plugin of our own, which sends nothing of the password. The server then names the account's
// real plugin, and by that time the library has been told what the connection is.
namespace collectors {
namespace {

using Tls = MysqlLogin::Tls;

constexpr std::size_t largest_packet = std::size_t{1} << 20U;
constexpr auto guard_name = "mitigation_exporter";
// These send a proof of the password, or encrypt it with the server's public key.
constexpr auto plugins_without_cleartext =
    "mysql_native_password,mysql_old_password,caching_sha2_password,sha256_password,client_ed25519,parsec,"
    "auth_gssapi_client";

// As in client_plugin.h, which Debian's package cannot compile.
constexpr int authentication_plugin_type = 2;
constexpr unsigned last_interface_without_hash = 0x0100;
struct AuthenticationPlugin {
  st_mysql_client_plugin header{};
  int (*authenticate_user)(MYSQL_PLUGIN_VIO*, MYSQL*) = nullptr;
  void* hash_password = nullptr;  // from Connector/C 3.4
};

struct LoginAttempt {
  const MysqlLogin& login;
  bool lacks_tls = false;
};

void tell_library_of_tls(MYSQL* server, bool is_on) {
  const auto flag = static_cast<my_bool>(is_on);
  ::mysql_options(server, MYSQL_OPT_SSL_ENFORCE, &flag);
}

int guard_login(MYSQL_PLUGIN_VIO* channel, MYSQL* server) {
  void* user_data = nullptr;
  ::mysql_get_optionv(server, MARIADB_OPT_USERDATA, const_cast<char*>(guard_name), &user_data);
  auto& [login, lacks_tls] = *static_cast<LoginAttempt*>(user_data);
  MYSQL_PLUGIN_VIO_INFO connection{};
  channel->info(channel, &connection);
  const bool is_unix_socket = connection.protocol == MYSQL_PLUGIN_VIO_INFO::MYSQL_VIO_SOCKET;
  const bool needs_tls = login.tls == Tls::required || login.tls == Tls::verified;

  lacks_tls = needs_tls && (server->server_capabilities & CLIENT_SSL) == 0;
  if (lacks_tls) return CR_ERROR;
  if (is_unix_socket && !needs_tls) tell_library_of_tls(server, false);
  // This starts TLS, and then sends the user's name.
  if (channel->write_packet(channel, nullptr, 0) != 0) return CR_ERROR;

  const bool is_encrypted = ::mysql_get_ssl_cipher(server) != nullptr;
  lacks_tls = needs_tls && !is_encrypted;
  if (lacks_tls) return CR_ERROR;
  tell_library_of_tls(server, is_encrypted);
  const bool may_send_password = is_encrypted || is_unix_socket || login.allows_cleartext;
  ::mysql_options(server, MARIADB_OPT_RESTRICTED_AUTH, may_send_password ? nullptr : plugins_without_cleartext);
  return CR_OK;
}

void set_options(MYSQL* server, const MysqlLogin& login) {
  constexpr unsigned off = 0;
  constexpr unsigned tcp = MYSQL_PROTOCOL_TCP;
  ::mysql_options(server, MYSQL_OPT_LOCAL_INFILE, &off);
  ::mysql_options(server, MYSQL_OPT_MAX_ALLOWED_PACKET, &largest_packet);
  ::mysql_options(server, MYSQL_DEFAULT_AUTH, guard_name);
  ::mysql_options(server, MARIADB_OPT_RESTRICTED_AUTH, guard_name);  // so that no greeting leads round it
  if (login.by_tcp) ::mysql_options(server, MYSQL_OPT_PROTOCOL, &tcp);
  std::map<std::string, mysql_option> texts{{"plugin-dir", MYSQL_PLUGIN_DIR},
                                            {"server-public-key-path", MYSQL_SERVER_PUBLIC_KEY}};
  if (login.tls != Tls::off) {  // any of these would switch it on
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
  const auto verifies = static_cast<my_bool>(login.tls == Tls::verified);
  tell_library_of_tls(server, login.tls != Tls::off);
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

base::Trouble trouble_of_mysql(unsigned code) {
  switch (code) {
    case CR_CONNECTION_ERROR:
    case CR_CONN_HOST_ERROR:
      return base::Trouble::connection_refused;
    case CR_UNKNOWN_HOST:
      return base::Trouble::name_lookup;
    case CR_SSL_CONNECTION_ERROR:
      return base::Trouble::tls;
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
    case ER_HOST_NOT_PRIVILEGED:
    case ER_MUST_CHANGE_PASSWORD:
    case ER_MUST_CHANGE_PASSWORD_LOGIN:
      return base::Trouble::login_refused;
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
      return base::Trouble::permission_denied;
    default:
      return base::Trouble::other;
  }
}

}  // namespace

void start_mysql_library() {
  static AuthenticationPlugin guard{.authenticate_user = guard_login};
  if (guard.header.name != nullptr) return;
  ::mysql_library_init(0, nullptr, nullptr);
  const MysqlConnection handle{::mysql_init(nullptr), &::mysql_close};
  const auto* built_in = ::mysql_client_find_plugin(handle.get(), "mysql_native_password", authentication_plugin_type);
  if (built_in == nullptr) throw_mysql_error(handle.get());
  guard.header = {.type = built_in->type, .interface_version = built_in->interface_version, .name = guard_name};
  // MariaDB 11.4 proves a certificate of its own making with a hash of the password. The library allows that only to
  // plugins that have one, and checks again when the server names another plugin.
  if (built_in->interface_version > last_interface_without_hash) {
    guard.hash_password = reinterpret_cast<const AuthenticationPlugin*>(built_in)->hash_password;
  }
  if (::mysql_client_register_plugin(handle.get(), &guard.header) == nullptr) throw_mysql_error(handle.get());
}

MysqlConnection connect_to_mysql(const MysqlLogin& login) {
  MysqlConnection server{::mysql_init(nullptr), &::mysql_close};
  if (!server) throw std::bad_alloc{};
  set_options(server.get(), login);
  LoginAttempt attempt{login};
  ::mysql_optionsv(server.get(), MARIADB_OPT_USERDATA, guard_name, &attempt);
  if (::mysql_real_connect(server.get(), login["host"], login["user"], login["password"], nullptr, login.port,
                           login["socket"], 0) != nullptr) {
    return server;
  }
  if (attempt.lacks_tls)
    throw Refused{"the option file asks for TLS, which the server does not offer", base::Trouble::tls};
  if (::mysql_errno(server.get()) == CR_PLUGIN_NOT_ALLOWED) {
    throw Refused{std::string{"this login could send the password in clear; use TLS or the server's socket ("} +
                      ::mysql_error(server.get()) + ")",
                  base::Trouble::login_refused};
  }
  throw_mysql_error(server.get());
}

bool is_client_error(MYSQL* server) {
  return IS_MYSQL_ERROR(::mysql_errno(server)) || IS_MARIADB_ERROR(::mysql_errno(server));
}

void throw_mysql_error(MYSQL* server) {
  const auto code = ::mysql_errno(server);
  const std::string message = ::mysql_error(server);
  const auto is_among = [&](std::initializer_list<unsigned> codes) { return std::ranges::count(codes, code) > 0; };
  if (is_among({CR_SERVER_GONE_ERROR, CR_SERVER_LOST, ER_SERVER_SHUTDOWN, ER_CONNECTION_KILLED}))
    throw ConnectionLost{message};
  if (is_client_error(server) ||
      is_among({ER_CON_COUNT_ERROR, ER_TOO_MANY_USER_CONNECTIONS, ER_USER_LIMIT_REACHED, ER_QUERY_INTERRUPTED}))
    throw base::Failure{message, trouble_of_mysql(code)};
  throw Refused{message, trouble_of_mysql(code)};
}

}  // namespace collectors
