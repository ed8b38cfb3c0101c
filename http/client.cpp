#include "http/client.hpp"

#include <array>

#include "base/text.hpp"
#include "base/trouble.hpp"
#include "base/utf8.hpp"

namespace http {
namespace {

constexpr std::size_t longest_quote = 600;

struct Download {
  std::size_t limit;
  Client::Response response;
};

template <typename Value>
Value info_of(CURL* handle, CURLINFO what) {
  Value value{};
  ::curl_easy_getinfo(handle, what, &value);
  return value;
}

std::size_t keep_body(char* bytes, std::size_t /*one*/, std::size_t count, void* download) noexcept {
  auto& [limit, response] = *static_cast<Download*>(download);
  if (response.body.size() + count > limit) return 0;
  response.body.append(bytes, count);
  return count;
}

// The socket may be closed by the time the transfer returns.
// NOLINTNEXTLINE(readability-non-const-parameter): libcurl sets the signature
int note_peer(void* download, char* host, char* own_host, int port, int /*own_port*/) noexcept {
  static_cast<Download*>(download)->response.peer = os::tcp_peer(host, own_host, static_cast<std::uint16_t>(port));
  return CURL_PREREQFUNC_OK;
}

// Only libcurl knows which login it took from a URL, a .netrc file or a proxy's address.
// NOLINTNEXTLINE(readability-non-const-parameter): libcurl sets the signature
int note_logins(CURL* /*handle*/, curl_infotype kind, char* bytes, std::size_t count, void* secrets) noexcept {
  if (kind != CURLINFO_HEADER_OUT) return 0;
  for (const auto line : base::lines({bytes, count})) {
    if (line.starts_with("Authorization:") || line.starts_with("Proxy-Authorization:"))
      static_cast<Secrets*>(secrets)->add_header(line);
  }
  return 0;
}

base::Trouble trouble_of(CURLcode result) {
  switch (result) {
    case CURLE_COULDNT_CONNECT:
      return base::Trouble::connection_refused;
    case CURLE_OPERATION_TIMEDOUT:
      return base::Trouble::timeout;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
      return base::Trouble::name_lookup;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CIPHER:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CLIENTCERT:
      return base::Trouble::tls;
    default:
      return base::Trouble::other;
  }
}

}  // namespace

std::string Client::Response::quote(std::string_view words) const {
  auto text = secrets->masked(base::trim(words));
  // Servers repeat the query first and give the cause last, so it is the middle that goes.
  if (text.size() > longest_quote) text.replace(longest_quote / 4, text.size() - longest_quote, " ... ");
  return base::to_printable(text);
}

Client::Client() : handle_{::curl_easy_init(), ::curl_easy_cleanup} {
  if (!handle_) throw std::runtime_error{"libcurl could not start"};
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_DEBUGFUNCTION, note_logins);
  set(CURLOPT_DEBUGDATA, secrets_.get());
}

void Client::use_password(const std::string& user, const std::string& password) {
  will_send(password);
  set(CURLOPT_USERNAME, user.c_str());
  set(CURLOPT_PASSWORD, password.c_str());
}

void Client::use_bearer_token(const std::string& token) {
  will_send(token);
  set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  set(CURLOPT_XOAUTH2_BEARER, token.c_str());
}

void Client::use_netrc(const std::filesystem::path& file) {
  has_login_ = true;
  set(CURLOPT_NETRC, long{CURL_NETRC_OPTIONAL});
  set(CURLOPT_NETRC_FILE, file.c_str());
}

void Client::will_send(std::string_view secret) {
  has_login_ = true;
  secrets_->add(secret);
}

void Client::add_users_header(const std::string& line, bool is_secret) {
  if (is_secret || is_credential_header(line)) has_login_ = true;
  secrets_->add_header(line);
  add_header(line);
}

void Client::add_header(const std::string& line) {
  headers_.reset(::curl_slist_append(headers_.release(), line.c_str()));
  set(CURLOPT_HTTPHEADER, headers_.get());
}

Client::Response Client::get(const Url& url, std::size_t limit) {
  if ((has_login_ || url.has_login()) && !url.names_scheme() && !url.is_loopback()) throw LoginInClear{};
  Download download{limit, {.secrets = secrets_}};
  set(CURLOPT_VERBOSE, 1L);  // which goes only to note_logins
  set(CURLOPT_WRITEFUNCTION, keep_body);
  set(CURLOPT_WRITEDATA, &download);
  set(CURLOPT_PREREQFUNCTION, note_peer);
  set(CURLOPT_PREREQDATA, &download);
  perform(url, limit);
  download.response.status = info_of<long>(handle_.get(), CURLINFO_RESPONSE_CODE);
  download.response.retry_after = std::chrono::seconds{info_of<curl_off_t>(handle_.get(), CURLINFO_RETRY_AFTER)};
  download.response.body = secrets_->masked_data(std::move(download.response.body));
  return std::move(download.response);
}

Client::Response Client::post(const Url& url, const std::string& body, std::size_t limit) {
  set(CURLOPT_COPYPOSTFIELDS, body.c_str());
  return get(url, limit);
}

int Client::connect(const Url& url) {
  set(CURLOPT_CONNECT_ONLY, 1L);
  perform(url, 0);
  return info_of<curl_socket_t>(handle_.get(), CURLINFO_ACTIVESOCKET);
}

void Client::perform(const Url& url, std::size_t limit) {
  std::array<char, CURL_ERROR_SIZE> detail{};
  set(CURLOPT_NOPROXY, url.is_loopback() ? "*" : nullptr);  // null leaves it to the environment
  set(CURLOPT_ERRORBUFFER, detail.data());
  set(CURLOPT_CURLU, url.get());
  const auto result = ::curl_easy_perform(handle_.get());
  set(CURLOPT_CURLU, nullptr);
  set(CURLOPT_ERRORBUFFER, nullptr);
  if (result != CURLE_OK) explain(result, detail.data(), limit);
}

void Client::explain(CURLcode result, std::string_view detail, std::size_t limit) const {
  if (result == CURLE_WRITE_ERROR) throw base::reply_too_large(limit);
  if (result == CURLE_UNSUPPORTED_PROTOCOL) throw std::runtime_error{"the reply is not HTTP"};
  if (const auto error = info_of<long>(handle_.get(), CURLINFO_OS_ERRNO);
      result == CURLE_COULDNT_CONNECT && error != 0) {
    throw std::system_error{static_cast<int>(error), std::generic_category(), "cannot connect"};
  }
  const auto trouble = trouble_of(result);
  if (trouble != base::Trouble::tls || detail.empty()) throw base::Failure{::curl_easy_strerror(result), trouble};
  // One code stands for a wrong name, an unknown issuer and an expired certificate. Only the detail tells them apart.
  const auto* what = result == CURLE_PEER_FAILED_VERIFICATION ? "the server's certificate was not accepted"
                                                              : ::curl_easy_strerror(result);
  throw base::Failure{std::string{what} + " (" + secrets_->masked(detail) + ")", trouble};
}

}  // namespace http
