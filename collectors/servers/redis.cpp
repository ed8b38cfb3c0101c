#include <atomic>
#include <map>

#include "collectors/fields.hpp"
#include "collectors/servers/masking.hpp"
#include "collectors/servers/page.hpp"
#include "collectors/servers/redis_address.hpp"
#include "collectors/servers/replies.hpp"
#include "http/connection.hpp"
#include "os/file.hpp"

// Debian 12's hiredis has no TLS and no limit on a reply's size, and we need only two of the protocol's replies.

namespace collectors {
namespace {

constexpr std::size_t largest_redis_reply = std::size_t{64} << 10U;
constexpr std::string_view redis_line_end = "\r\n";

std::string redis_command(const std::vector<std::string>& words) {
  auto text = "*" + std::to_string(words.size()) + "\r\n";
  for (const auto& word : words) text += "$" + std::to_string(word.size()) + "\r\n" + word + "\r\n";
  return text;
}

// The server's own words are never passed on, as an unknown command's error repeats its arguments.
[[noreturn]] void throw_redis_error(std::string_view error) {
  using enum base::Trouble;
  static const std::map<std::string_view, std::pair<const char*, base::Trouble>> refusals{
      {"NOAUTH", {"the server needs a password", login_refused}},
      {"WRONGPASS", {"the server refused the user or the password", login_refused}},
      {"ERR invalid password", {"the server refused the password", login_refused}},
      {"ERR AUTH", {"we sent a password, and the server has none", login_refused}},
      {"NOPERM", {"the user may not run INFO; grant it +info", permission_denied}},
      {"DENIED", {"the server is in protected mode, and takes only local connections", permission_denied}},
      {"ERR unknown command", {"the server has no INFO or no AUTH command", other}}};
  for (const auto& [start, refusal] : refusals) {
    if (error.starts_with(start)) throw Refused{refusal.first, refusal.second};
  }
  if (error.starts_with("BUSY")) throw std::runtime_error{"the server is busy with a script"};
  if (error.starts_with("ERR max number")) throw std::runtime_error{"the server has no room for another client"};
  throw Refused{"the server answered AUTH or INFO with an error"};
}

http::Connection connect_to_redis(const RedisAddress& address) {
  auto curl = new_client();
  const std::map<CURLoption, std::string> files{{CURLOPT_UNIX_SOCKET_PATH, address.socket},
                                                {CURLOPT_CAINFO, address.ca_file},
                                                {CURLOPT_SSLCERT, address.cert_file},
                                                {CURLOPT_SSLKEY, address.key_file}};
  for (const auto& [option, path] : files) {
    if (!path.empty()) curl.set(option, path.c_str());
  }
  const std::string scheme = address.uses_tls ? "https://" : "http://";
  return {std::move(curl), http::Url{scheme + address.host + ":" + address.port}};
}

std::optional<std::string> redis_password(const RedisAddress& address) {
  if (address.password_file.empty()) return address.password;
  const auto text = os::read_file(address.password_file);
  return std::string{base::trim(base::without_byte_order_mark(text), redis_line_end)};
}

class RedisSession {
 public:
  RedisSession(const RedisAddress& address, const std::optional<std::string>& password,
               std::shared_ptr<std::atomic<std::uint64_t>> own_commands)
      : server_{connect_to_redis(address)}, own_commands_{std::move(own_commands)} {
    if (!address.user.empty()) {
      ask({"AUTH", address.user, password.value_or("")});
    } else if (password) {
      ask({"AUTH", *password});
    }
  }

  Reply read() {
    // One section at a time, as servers before 7.0 take no more. The other sections cost the server more.
    auto info = ask({"INFO", "server"});
    const auto own = static_cast<double>(*own_commands_);  // a command is counted once it has been answered
    info += ask({"INFO", "stats"});
    auto reading = parse_redis_info(info);
    reading.read_at = std::chrono::steady_clock::now();
    reading.own[model::Unit::operations] = own;
    const auto process = reading.process;
    if (!peer_) peer_ = server_.peer();  // not sooner, as a server that wants a client certificate hangs up at once
    return {std::move(reading), *peer_, process};
  }

 private:
  std::string ask(const std::vector<std::string>& command) try {
    server_.send(redis_command(command));
    for (std::string bytes;;) {
      bytes += server_.receive_some();
      const auto reply = parse_redis_reply(bytes);
      if (!reply) continue;
      if (bytes.starts_with('-')) throw_redis_error(*reply);
      ++*own_commands_;
      return std::string{*reply};
    }
  } catch (const http::Connection::Closed&) {
    throw ConnectionLost{"the server closed the connection; if it wants TLS, use rediss:// and its certificates"};
  }

  http::Connection server_;
  std::shared_ptr<std::atomic<std::uint64_t>> own_commands_;
  std::optional<os::Peer> peer_;
};

}  // namespace

std::optional<std::string_view> parse_redis_reply(std::string_view bytes) {
  if (bytes.find_first_of("+-$") != 0) throw base::ParseError{"the reply is not Redis's"};
  if (bytes.size() > largest_redis_reply) throw base::reply_too_large(largest_redis_reply);
  const auto end = bytes.find(redis_line_end);
  if (end == std::string_view::npos) return std::nullopt;
  const auto line = bytes.substr(1, end - 1);
  if (!bytes.starts_with('$')) return line;

  const auto length = base::to_number<std::size_t>(line);
  if (!length) throw base::ParseError{"the reply is not Redis's"};
  if (*length > largest_redis_reply) throw base::reply_too_large(largest_redis_reply);
  const auto body = bytes.substr(end + redis_line_end.size());
  return body.size() < *length + redis_line_end.size() ? std::nullopt : std::optional{body.substr(0, *length)};
}

model::WorkReading parse_redis_info(std::string_view info) {
  model::WorkReading reading;
  for (const auto line : base::lines(info)) {
    const auto [name, value] = base::cut(line, ':');
    if (name == "total_commands_processed") {
      reading.parts["server"][model::Unit::operations] =
          static_cast<double>(to_count(value, "total_commands_processed"));
    } else if (name == "uptime_in_seconds") {
      reading.uptime = base::Seconds{static_cast<double>(to_count(value, "uptime_in_seconds"))};
    } else if (name == "process_id") {
      reading.process = base::to_number<int>(value);
    }
  }
  if (reading.parts.empty()) throw base::ParseError{"the server's INFO has no total_commands_processed"};
  return reading;
}

Connect redis(const Target& target, const Options& /*options*/) {
  return [address = parse_redis_address(target.address),
          own_commands = std::make_shared<std::atomic<std::uint64_t>>()]() -> Poll {
    const auto password = redis_password(address);
    return connect_masking({password.value_or("")}, [&]() -> Poll {
      return [session = std::make_shared<RedisSession>(address, password, own_commands)] { return session->read(); };
    });
  };
}

}  // namespace collectors
