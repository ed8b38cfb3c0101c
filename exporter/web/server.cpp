#include "exporter/web/server.hpp"

#include <CivetServer.h>
#include <spdlog/spdlog.h>

#include <thread>
#include <tuple>

#include "base/attempt.hpp"
#include "base/utf8.hpp"
#include "exporter/web/gzip.hpp"
#include "formats/gzip.hpp"
#include "os/socket.hpp"

namespace exporter {
namespace {

constexpr auto plain_text = "text/plain; charset=utf-8";

// CivetWeb tells only its log why it could not start, and does so on the thread that starts it.
std::string& last_complaint() {
  thread_local std::string complaint;
  return complaint;
}

int on_complaint(const mg_connection* /*connection*/, const char* message) {
  if (last_complaint().empty()) last_complaint() = base::to_printable(message);
  return 1;  // none is logged, as those about a request may quote it
}

std::string_view header_of(const mg_connection* connection, const char* name) {
  const char* const value = mg_get_header(connection, name);
  return value == nullptr ? "" : value;
}

std::string head_of(const Response& response, bool is_compressed, std::map<std::string, std::string> headers) {
  headers.insert({{"Content-Type", response.content_type},
                  {"Content-Length", std::to_string(response.body.size())},
                  {"Vary", "Accept-Encoding"},
                  {"Allow", "GET, HEAD"},
                  {"Cache-Control", "no-store"},
                  {"X-Content-Type-Options", "nosniff"},
                  {"Content-Security-Policy",
                   "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'"},
                  {"Connection", "close"}});
  if (is_compressed) headers["Content-Encoding"] = "gzip";
  auto head = fmt::format("HTTP/1.1 {} {}\r\n", response.status, mg_get_response_code_text(nullptr, response.status));
  for (const auto& [name, value] : headers) head.append(name).append(": ").append(value).append("\r\n");
  return head + "\r\n";
}

}  // namespace

HttpServer::HttpServer(const Address& address, Access& access, Rate arrivals, Routes routes)
    : access_{access}, routes_{std::move(routes)}, front_{address, access, arrivals} {
  // Requests arrive whole and answers are taken at once, so no client can hold a thread.
  const std::map<std::string, std::string> settings{
      {"listening_ports", "127.0.0.1:0"},
      {"num_threads", "4"},
      {"listen_backlog", std::to_string(2 * FrontProxy::most_clients)},
      {"max_request_size", std::to_string(2 * ClientConnection::longest_head)},
      {"request_timeout_ms", "1000"},
      {"enable_keep_alive", "no"}};
  std::vector<std::string> options;
  for (const auto& [name, value] : settings) options.insert(options.end(), {name, value});
  CivetCallbacks callbacks;
  callbacks.begin_request = on_request;
  callbacks.log_message = on_complaint;
  try {
    last_complaint().clear();
    server_ = std::make_unique<CivetServer>(options, &callbacks, this);
  } catch (const CivetException&) {
    throw std::runtime_error{"the HTTP server needs a port of its own on 127.0.0.1: " + last_complaint()};
  }
  server_port_ = static_cast<std::uint16_t>(server_->getListeningPorts().at(0));
  front_.open(server_port_);
}

HttpServer::~HttpServer() {
  front_.close();
  // CivetWeb looks at its stop flag only every 2 s, or when a client connects.
  const std::jthread waker{[this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      // If this fails, stopping only takes those 2 s.
      std::ignore = base::attempt([&] { os::start_connecting_to_loopback(server_port_); });
      std::this_thread::sleep_for(std::chrono::milliseconds{50});
    }
  }};
  server_->close();
}

std::string HttpServer::url() const {
  return (access_.policy()->tls() ? "https://" : "http://") + to_string(front_.address()) + "/";
}

// Takes every request, so that CivetWeb's own file and script handling is never reached.
int HttpServer::on_request(mg_connection* connection) {
  try {
    const auto* server = static_cast<const CivetServer*>(mg_get_request_info(connection)->user_data);
    return static_cast<const HttpServer*>(server->getUserContext())->respond(connection);
  } catch (const std::exception& error) {  // one that reached CivetWeb's C would abort the process
    spdlog::error("cannot answer a request: {}", base::to_printable(error.what()));
    mg_send_http_error(connection, 500, "internal error");
    return 500;
  }
}

int HttpServer::respond(mg_connection* connection) const {
  const auto policy = access_.policy();
  auto response = answer(connection, *policy);
  const bool compress = response.status == 200 && accepts_gzip(header_of(connection, "Accept-Encoding"));
  if (compress) response.body = formats::gzip(response.body);

  auto headers = policy->config().headers;
  // A challenge would make the browser ask for a password at each of the page's refreshes.
  if (response.status == 401 && header_of(connection, "X-Requested-With").empty())
    headers["WWW-Authenticate"] = R"(Basic realm="mitigation_exporter", charset="UTF-8")";
  if (response.status == 429) headers["Retry-After"] = std::to_string(policy->retry_after().count());
  auto message = head_of(response, compress, std::move(headers));
  if (mg_get_request_info(connection)->request_method != std::string_view{"HEAD"}) message += response.body;
  mg_write(connection, message.data(), message.size());
  return response.status;
}

Response HttpServer::answer(const mg_connection* connection, Policy& policy) const {
  const auto& request = *mg_get_request_info(connection);
  // A local user could otherwise go round the proxy, and its check of certificates.
  if (std::data(request.remote_addr) != std::string_view{"127.0.0.1"} || !front_.has_sent(request.remote_port)) {
    return {plain_text, "this port is private to the exporter\n", 403};
  }
  const auto route = routes_.find(request.local_uri == nullptr ? "" : request.local_uri);
  if (route == routes_.end() || !route->second.needs_no_password) {
    const auto admission = policy.admit(header_of(connection, "Authorization"));
    if (admission == Admission::refused) return {plain_text, "a user and password are needed\n", 401};
    if (admission == Admission::too_often) return {plain_text, "too many requests or wrong passwords\n", 429};
  }
  if (route == routes_.end()) return {plain_text, "not found\n", 404};
  const std::string_view method = request.request_method;
  if (method != "GET" && method != "HEAD") return {plain_text, "only GET and HEAD are allowed\n", 405};
  return route->second.answer();
}

}  // namespace exporter
