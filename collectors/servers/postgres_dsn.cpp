#include "collectors/servers/postgres_dsn.hpp"

#include <libpq-fe.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "collectors/servers/server.hpp"
#include "os/environment.hpp"

namespace collectors {
namespace {

using Settings = std::map<std::string, std::string>;
using OptionList = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;
using Connection = std::unique_ptr<PGconn, decltype(&PQfinish)>;

[[noreturn]] void malformed(std::string_view cause) {
  throw base::ParseError{"the connection string is malformed: " + std::string{cause}};
}

// Which setting libpq does not know. What looks like its name may be the rest of a password that was not escaped.
std::string which_setting(std::string_view dsn, std::string_view message) {
  const auto name = base::cut(base::cut(message, '"').second, '"').first;
  const auto place = dsn.rfind(std::string{name} + "=");
  if (name.empty() || place == std::string_view::npos) return "";
  const auto before = base::lowercase(dsn.substr(0, place));
  const bool is_plain =
      base::lowercase(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string::npos;
  if (is_plain && !base::contains(before, "password") && !base::contains(dsn.substr(place), "@"))
    return " \"" + std::string{name} + "\"";
  return " at character " + std::to_string(place + 1) + ", whose name is not shown as it may be part of the password";
}

// libpq puts what it could not read in quotes, after the cause.
std::string cause_alone(std::string_view dsn, std::string_view message) {
  if (message.starts_with("missing \"=\"")) return "expected key=value pairs or a postgresql:// URI";
  if (message.starts_with("end of string reached")) return "an IPv6 address lacks its ]";
  if (message.starts_with("extra key/value") || message.starts_with("missing key/value")) {
    return "a URI query parameter is not key=value";
  }
  const std::string cause{base::trim(message.substr(0, message.find('"')), " :\n")};
  const bool is_unknown = cause == "invalid URI query parameter" || cause == "invalid connection option";
  return cause + (is_unknown ? which_setting(dsn, message) : "");
}

Settings settings_in(const OptionList& options) {
  Settings settings;
  for (const auto* option = options.get(); option != nullptr && option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings[option->keyword] = option->val;
  }
  return settings;
}

Settings parse_settings(const std::string& dsn) {
  char* error = nullptr;
  const OptionList options{PQconninfoParse(dsn.c_str(), &error), &PQconninfoFree};
  const std::unique_ptr<char, decltype(&PQfreemem)> message{error, &PQfreemem};
  if (!options) malformed(message ? cause_alone(dsn, message.get()) : "out of memory");
  return settings_in(options);
}

// libpq takes all up to the first @ for the user and password, unless a / comes first. It does not stop at a ?.
bool has_misplaced_at_sign(std::string_view uri) {
  const auto rest = uri.substr(uri.find("//") + 2);
  const auto authority = base::cut(rest, '/').first;
  const auto [credentials, host] = base::cut(authority, '@');
  const auto path = base::cut(base::cut(rest, '/').second, '?').first;
  const bool swallows_query = !host.empty() && base::contains(base::cut(credentials, '?').second, "=");
  return base::contains(base::cut(host, '?').first, "@") || base::contains(path, "@") || swallows_query;
}

// libpq accepts these slips, and takes part of the password for a host, port or name, which its errors then quote.
void reject_stray_password(std::string_view dsn, const Settings& settings) {
  if (is_postgres_uri(dsn) && has_misplaced_at_sign(dsn)) {
    malformed("in a URI's user name and password, write @ as %40, / as %2F and ? as %3F");
  }
  for (const auto& [key, value] : settings) {
    if (key.ends_with("password")) continue;
    if (base::contains(base::lowercase(value), "password=") || base::contains(value, "://")) {
      malformed("the value of " + key + " runs into another setting");
    }
  }
}

void reject_bad_ports(const Settings& settings) {
  const auto ports = settings.find("port");
  if (ports == settings.end()) return;
  for (const auto port : base::split(ports->second, ",")) {
    if (base::to_number<std::uint16_t>(port).value_or(0) == 0) malformed("port is not a number from 1 to 65535");
  }
  const auto commas = std::ranges::count(ports->second, ',');
  if (commas > 0 && settings.contains("host") && std::ranges::count(settings.at("host"), ',') != commas) {
    malformed("the numbers of hosts and ports differ");
  }
}

void add_our_settings(Settings& settings) {
  // A connection that timed out would leave a stuck backend that we could no longer count. We wait, and count it.
  settings["connect_timeout"] = "0";
  // The server then converts nothing, so a database name in a foreign encoding cannot fail the query.
  settings["client_encoding"] = "SQL_ASCII";
  // These end the wait when the server's host, and not just a backend, has gone.
  settings.insert({{"tcp_user_timeout", "10000"},
                   {"keepalives_idle", "30"},
                   {"keepalives_interval", "5"},
                   {"fallback_application_name", "mitigation_exporter"}});
}

std::string to_connection_string(const Settings& settings) {
  std::string text;
  for (const auto& [key, value] : settings) {
    text += key + "='";
    for (const char letter : value) {
      if (letter == '\'' || letter == '\\') text += '\\';
      text += letter;
    }
    text += "' ";
  }
  return text;
}

Connection start_connecting(const Settings& settings) {
  return {PQconnectStart(to_connection_string(settings).c_str()), &PQfinish};
}

// libpq reads its files and its environment before it checks this value, and then gives up without opening a socket.
Connection resolve_without_connecting(Settings settings) {
  settings["sslmode"] = "invalid";
  return start_connecting(settings);
}

// libpq checks values such as sslmode only when it connects, so it is sent to a place where no socket can be.
void reject_bad_values(Settings settings) {
  settings["host"] = "/dev/null";
  settings["hostaddr"] = settings["port"] = "";
  settings["password"] = "unused";
  const auto trial = start_connecting(settings);
  if (const std::string_view message = PQerrorMessage(trial.get()); message.starts_with("invalid ")) {
    auto cause = std::string{message.substr(0, message.find(':'))};
    std::erase(cause, '"');  // newer versions quote the setting's name; its value follows the colon
    malformed(cause);
  }
}

bool environment_names_a_server() {
  return std::ranges::any_of(std::array{"PGHOST", "PGHOSTADDR", "PGPORT", "PGSERVICE"},
                             [](const char* variable) { return !os::environment_variable(variable).empty(); });
}

}  // namespace

PostgresTarget postgres_target(const std::string& dsn, const Settings& defaults) {
  const std::string trimmed{base::trim(dsn)};
  auto settings = parse_settings(trimmed);
  reject_stray_password(trimmed, settings);
  reject_bad_ports(settings);
  reject_bad_values(settings);
  for (const auto& setting : defaults) {
    if (setting.first != "port" || !settings.contains("service")) settings.insert(setting);  // a service has its own
  }
  add_our_settings(settings);
  const bool is_default = trimmed.empty() && !environment_names_a_server();
  // libpq would ask for a database that is named after the role, and hardly any server has one.
  if (is_default && os::environment_variable("PGDATABASE").empty()) settings.emplace("dbname", "postgres");
  return {to_connection_string(settings), is_default};
}

std::string role_of(const PostgresTarget& target) {
  const auto trial = resolve_without_connecting(parse_settings(target.connection_string));
  const char* const user = PQuser(trial.get());
  return user != nullptr ? user : "";
}

std::string statement_that_creates_role(const PostgresTarget& target) {
  std::string quoted;
  for (const char letter : role_of(target)) quoted.append(letter == '"' ? 2 : 1, letter);
  return "CREATE ROLE \"" + quoted + "\" LOGIN CONNECTION LIMIT 3;";
}

std::vector<std::string> passwords_of(const PostgresTarget& target) {
  auto settings = parse_settings(target.connection_string);
  std::vector<std::string> passwords;
  // It tells only the first host's password, so each round drops that host.
  for (bool has_more_hosts = true; std::exchange(has_more_hosts, false);) {
    const auto trial = resolve_without_connecting(settings);
    if (const char* password = PQpass(trial.get())) passwords.emplace_back(password);
    auto resolved = settings_in({PQconninfo(trial.get()), &PQconninfoFree});
    for (const char* list : {"host", "hostaddr", "port"}) {
      if (!base::contains(resolved[list], ",")) continue;
      settings[list] = base::cut(resolved[list], ',').second;
      has_more_hosts = true;
    }
  }
  return passwords;
}

base::Trouble trouble_in_connecting(std::string_view message) {
  using enum base::Trouble;
  constexpr auto signs = std::to_array<std::pair<std::string_view, base::Trouble>>({
      {"Connection refused", connection_refused},
      {"ermission denied", permission_denied},
      {"No such file or directory", missing_file},
      {"authentication failed", login_refused},
      {"no password supplied", login_refused},
      {"no pg_hba.conf entry", login_refused},
      {"certificate", tls},
      {"does not exist", unknown_account},
      {"timed out", timeout},
      {"could not translate host name", name_lookup},
      {"SSL", tls},
  });
  for (const auto& [sign, trouble] : signs) {
    if (base::contains(message, sign)) return trouble;
  }
  return other;
}

bool says_role_is_missing(std::string_view message) {
  return trouble_in_connecting(message) == base::Trouble::unknown_account && base::contains(message, "FATAL: role ");
}

void throw_connection_failure(const std::string& message, const std::string& remedy) {
  const auto has_any = [&](std::initializer_list<const char*> phrases) {
    return std::ranges::any_of(phrases, [&](const char* words) { return base::contains(message, words); });
  };
  const auto trouble = trouble_in_connecting(message);
  const bool will_pass = has_any({"the database system is", "too many", "connection slots", "no more connections"});
  if (has_any({"FATAL:", "ERROR:", "no password supplied"}) && !will_pass) throw Refused{message + remedy, trouble};
  throw base::Failure{will_pass ? message : message + remedy, trouble};
}

}  // namespace collectors
