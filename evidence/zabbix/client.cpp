#include "evidence/zabbix/client.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace evidence {
namespace {

// Parsed, an answer takes up to 30 times its size.
constexpr std::size_t largest_zabbix_answer = std::size_t{8} << 20U;

constexpr std::pair oldest_zabbix{6, 0};
// The header came with 6.4, and "auth" went with 7.2. Apache often drops the header, and 7.0 logs each "auth".
constexpr std::pair first_zabbix_with_bearer{7, 0};

http::Url endpoint_of(const ZabbixOptions& options) {
  constexpr auto script = "/api_jsonrpc.php";
  const std::string given{base::trim(*options.url, "/ ")};
  http::Url url{given.ends_with(script) ? given : given + script};
  if (!url || given.find_first_of("?#") != std::string::npos)
    throw base::ParseError{"--zabbix.url: expected a URL such as https://monitor/zabbix"};
  if (options.ca_file && !base::lowercase(given).starts_with("https://"))
    throw base::ParseError{"--zabbix.ca-file needs a URL that starts with https://, or the token would go in clear"};
  return url;
}

std::string zabbix_token_in(const std::filesystem::path& path) {
  std::string token{base::trim(secret_in(path))};
  if (!std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; }))
    throw base::ParseError{path.string() + " must hold the token alone, with no spaces"};
  return token;
}

std::string text_at(const formats::JsonInput& object, const char* name) {
  return object.contains(name) && object[name].is_string() ? object[name].get<std::string>() : "";
}

// Of a reply that is not the API's.
std::string_view fault_in(const http::Client::Response& reply) {
  if (reply.status == 429) return "Zabbix's web server is busy, and stayed so";
  if (reply.status >= 500) return "Zabbix's frontend failed; see its log";
  if (reply.status == 401 || reply.status == 403) return "the web server in front of Zabbix refused the request";
  if (reply.status / 100 == 3) return "--zabbix.url leads to a redirect, which is not followed";
  return base::trim(reply.body).starts_with('<') ? "--zabbix.url leads to a web page, and not to Zabbix's API"
                                                 : "--zabbix.url does not lead to Zabbix's API";
}

}  // namespace

ZabbixClient::ZabbixClient(const ZabbixOptions& options)
    : url_{endpoint_of(options)}, token_{zabbix_token_in(*options.token_file)} {
  http_.will_send(token_);
  http_.add_header("Content-Type: application/json-rpc");
  set_up(http_, options);
  place_token();
}

void ZabbixClient::place_token() {
  const auto answer = call("apiinfo.version", formats::JsonInput::object());
  const auto text = answer.is_string() ? answer.get<std::string>() : "";
  const auto [first, rest] = base::cut(text, '.');
  const auto major = base::to_number<int>(first);
  const auto minor = base::to_number<int>(base::cut(rest, '.').first);
  if (!major || !minor) throw std::runtime_error{"--zabbix.url does not lead to Zabbix's API; it gives no version"};
  if (std::pair{*major, *minor} < oldest_zabbix)
    throw std::runtime_error{fmt::format("this is Zabbix {}.{}, and 6.0 or later is needed", *major, *minor)};
  if (std::pair{*major, *minor} < first_zabbix_with_bearer) {
    envelope_["auth"] = token_;
  } else {
    http_.add_header("Authorization: Bearer " + token_);
  }
}

formats::JsonInput ZabbixClient::call(const std::string& method, const formats::JsonInput& parameters) {
  auto request = envelope_;
  request["method"] = method;
  request["params"] = parameters;
  http::Client::Response reply;
  try {
    const auto body = request.dump(-1, ' ', false, formats::JsonInput::error_handler_t::replace);
    Backoff backoff;
    do {
      reply = http_.post(url_, body, largest_zabbix_answer);
    } while (backoff.waits_after(reply));
  } catch (const http::LoginInClear& error) {
    throw base::ParseError{std::string{"--zabbix.url: "} + error.what()};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{std::string{"cannot ask Zabbix: "} + error.what()};
  }
  formats::JsonInput answer;
  try {
    answer = formats::parse_json(reply.body);
  } catch (const base::ParseError&) {
    explain(reply, answer);
  }
  if (reply.status != 200 || !answer.contains("result")) explain(reply, answer);
  return std::move(answer["result"]);
}

void ZabbixClient::explain(const http::Client::Response& reply, const formats::JsonInput& answer) const {
  if (!answer.contains("error")) throw std::runtime_error{fmt::format("{} (HTTP {})", fault_in(reply), reply.status)};
  const auto cause = text_at(answer["error"], "message") + " " + text_at(answer["error"], "data");
  const bool is_login = base::contains(cause, "Not authori") || base::contains(cause, "re-login") ||
                        base::contains(cause, "token expired");
  const auto* remedy =
      envelope_.contains("auth")
          ? " Check the token in --zabbix.token-file."
          : " Check the token in --zabbix.token-file, and that the web server passes on the Authorization header.";
  throw std::runtime_error{fmt::format("Zabbix says: {}{}", reply.quote(cause), is_login ? remedy : "")};
}

}  // namespace evidence
