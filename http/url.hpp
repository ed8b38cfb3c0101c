#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

namespace http {

class Url {
 public:
  // The result is false unless it is an http or https URL. Without a scheme it is http.
  explicit Url(const std::string& text);

  explicit operator bool() const { return parsed_ != nullptr; }
  [[nodiscard]] CURLU* get() const { return parsed_.get(); }

  // Whether the user wrote the scheme, and so chose between TLS and none.
  [[nodiscard]] bool names_scheme() const { return names_scheme_; }
  [[nodiscard]] bool has_login() const;
  // By its spelling alone. No name is looked up.
  [[nodiscard]] bool is_loopback() const;

 private:
  [[nodiscard]] std::string part(CURLUPart which) const;

  std::unique_ptr<CURLU, void (*)(CURLU*)> parsed_;
  bool names_scheme_;
};

}  // namespace http
