#include "collectors/servers/redis_address.hpp"

#include <curl/curl.h>

#include <map>
#include <memory>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "http/client.hpp"

namespace collectors {
namespace {

constexpr auto redis_forms = "expected a socket's path, HOST:PORT, or a URL that starts with redis:// or rediss://";

std::optional<std::string> url_part(const http::Url& url, CURLUPart part, unsigned flags = CURLU_URLDECODE) {
  char* text = nullptr;
  ::curl_url_get(url.get(), part, &text, flags);
  const std::unique_ptr<char, void (*)(void*)> owned{text, ::curl_free};
  return owned ? std::optional<std::string>{owned.get()} : std::nullopt;
}

void read_redis_options(RedisAddress& address, std::string_view query) {
  const std::map<std::string_view, std::string*> options{{"user", &address.user},
                                                         {"password_file", &address.password_file},
                                                         {"ca_file", &address.ca_file},
                                                         {"cert_file", &address.cert_file},
                                                         {"key_file", &address.key_file}};
  for (const auto option : base::split(query, "&")) {
    const auto [name, value] = base::cut(option, '=');
    if (!options.contains(name) || value.empty()) {
      throw base::ParseError{"after the ?, expected user, password_file, ca_file, cert_file or key_file, with a value"};
    }
    *options.at(name) = value;
  }
}

// A password with a / or a # in it would otherwise pass for a host, and be sent to the name server.
void read_redis_host(RedisAddress& address, std::string_view place) {
  const auto [authority, database] = base::cut(place, '/');
  const http::Url url{"http://" + std::string{authority}};
  if (!url || base::contains(place, "#") || !(database.empty() || base::to_number<unsigned>(database))) {
    throw base::ParseError{redis_forms};
  }
  address.host = url_part(url, CURLUPART_HOST, 0).value_or("");
  address.port = url_part(url, CURLUPART_PORT, 0).value_or(address.port);
  address.password = url_part(url, CURLUPART_PASSWORD);
  const auto user = url_part(url, CURLUPART_USER).value_or("");
  if (user.empty()) return;
  if (address.password || !address.password_file.empty()) {
    address.user = user;
  } else {
    address.password = user;  // as redis-cli reads redis://SECRET@HOST
  }
}

}  // namespace

RedisAddress parse_redis_address(std::string_view text) {
  RedisAddress address;
  auto [place, query] = base::cut(text, '?');
  read_redis_options(address, query);

  std::string scheme;
  if (const auto end = place.find("://"); end != std::string_view::npos) {
    scheme = base::lowercase(place.substr(0, end));
    place.remove_prefix(end + 3);
  } else if (place.starts_with("unix:")) {
    place = base::cut(place, ':').second;
  }
  address.uses_tls = scheme == "rediss" || scheme == "valkeys";
  if ((scheme.empty() || scheme == "unix") && (place.starts_with('/') || place.starts_with('.'))) {
    address.socket = place;
  } else if (scheme.empty() || scheme == "redis" || scheme == "valkey" || scheme == "tcp" || address.uses_tls) {
    read_redis_host(address, place);
  } else {
    throw base::ParseError{redis_forms};
  }

  if (!address.uses_tls && !(address.ca_file + address.cert_file + address.key_file).empty()) {
    throw base::ParseError{"certificates need a URL that starts with rediss://"};
  }
  const bool has_login = address.password || !address.password_file.empty();
  if (has_login && scheme.empty() && address.socket.empty() && !http::Url{address.host}.is_loopback()) {
    throw base::ParseError{
        "start the address with rediss://, or with redis:// if the login may go to that host in clear"};
  }
  if (address.password && !address.password_file.empty()) {
    throw base::ParseError{"there is both a password and a password_file"};
  }
  return address;
}

}  // namespace collectors
