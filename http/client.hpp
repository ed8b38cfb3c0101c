#pragma once

#include <curl/curl.h>

#include <filesystem>
#include <memory>
#include <string>

#include "base/errors.hpp"
#include "base/time.hpp"
#include "http/secrets.hpp"
#include "http/url.hpp"
#include "os/socket.hpp"

namespace http {

// Nothing was sent, as the URL has no scheme and is of another host.
struct LoginInClear : base::ParseError {
  LoginInClear()
      : base::ParseError{"start the URL with https://, or with http:// if the login may go to that host in clear"} {}
};

// One libcurl handle, for HTTP and HTTPS. It guards the login that it is given:
// - It follows no redirect, and uses no proxy for a loopback address.
// - It sends no login to another host unless the URL names its scheme.
// - It masks the login in what comes back, and no error repeats the URL, which may hold a password.
class Client {
 public:
  struct Response {
    long status = 0;
    std::string body;  // after Secrets::masked_data, so a short secret may still be in it
    os::Peer peer;
    base::Seconds retry_after{};  // 0 unless the server says
    std::shared_ptr<const Secrets> secrets = std::make_shared<const Secrets>();

    // The only way to show the server's own words. They are masked, shortened and made printable, in that order.
    [[nodiscard]] std::string quote(std::string_view words) const;
  };

  Client();

  // Not for a login or a header, which have their own functions.
  template <typename Value>
  void set(CURLoption option, Value value) {
    ::curl_easy_setopt(handle_.get(), option, value);
  }

  void use_password(const std::string& user, const std::string& password);
  void use_bearer_token(const std::string& token);
  void use_netrc(const std::filesystem::path& file);
  // For a secret that the caller puts in the body.
  void will_send(std::string_view secret);
  // The user's header. It is masked, and counts as a login if its name or `is_secret` says so.
  void add_users_header(const std::string& line, bool is_secret);
  // A header of ours.
  void add_header(const std::string& line);

  // Throws if there is no response, or its body is larger than `limit`.
  Response get(const Url& url, std::size_t limit);
  // The same with a POST, after which the handle is for POSTs alone.
  Response post(const Url& url, const std::string& body, std::size_t limit);

  // Only connects. The socket lives as long as this handle.
  int connect(const Url& url);
  [[nodiscard]] CURL* handle() const { return handle_.get(); }

 private:
  void perform(const Url& url, std::size_t limit);
  [[noreturn]] void explain(CURLcode result, std::string_view detail, std::size_t limit) const;

  bool has_login_ = false;
  // These two outlive the handle, which points to them.
  std::shared_ptr<Secrets> secrets_ = std::make_shared<Secrets>();
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, ::curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_;
};

}  // namespace http
