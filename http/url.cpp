#include "http/url.hpp"

#include <arpa/inet.h>

#include "base/text.hpp"

namespace http {

Url::Url(const std::string& text)
    : parsed_{::curl_url(), ::curl_url_cleanup}, names_scheme_{base::contains(text, "://")} {
  const auto full = names_scheme_ ? text : "http://" + text;
  const bool is_url = ::curl_url_set(get(), CURLUPART_URL, full.c_str(), 0) == CURLUE_OK && !text.starts_with('/');
  if (const auto scheme = part(CURLUPART_SCHEME); !is_url || (scheme != "http" && scheme != "https")) parsed_.reset();
}

bool Url::has_login() const { return !part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty(); }

// Linux takes the unspecified addresses, 0.0.0.0 and ::, for this host too.
bool Url::is_loopback() const {
  const auto host = base::lowercase(base::trim(part(CURLUPART_HOST), "[]."));
  if (host == "localhost" || host.ends_with(".localhost")) return true;
  // libcurl has already rewritten forms such as 127.1.
  const auto as_ipv6 = base::contains(host, ":") ? host : "::ffff:" + host;
  in6_addr address{};
  if (::inet_pton(AF_INET6, as_ipv6.c_str(), &address) != 1) return false;
  if (!IN6_IS_ADDR_V4MAPPED(&address)) return IN6_IS_ADDR_LOOPBACK(&address) || IN6_IS_ADDR_UNSPECIFIED(&address);
  return address.s6_addr[12] == IN_LOOPBACKNET || address.s6_addr32[3] == INADDR_ANY;
}

std::string Url::part(CURLUPart which) const {
  char* text = nullptr;
  ::curl_url_get(get(), which, &text, 0);
  const std::unique_ptr<char, void (*)(void*)> owned{text, ::curl_free};
  return owned ? owned.get() : "";
}

}  // namespace http
