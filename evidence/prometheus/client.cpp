#include "evidence/prometheus/client.hpp"

#include <algorithm>
#include <cctype>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "evidence/source.hpp"
#include "os/file.hpp"

namespace evidence {
namespace {

std::vector<std::string> secret_headers_of(const PrometheusOptions& options) {
  std::vector<std::string> headers;
  if (!options.header_file) return headers;
  const auto text = os::read_users_file(*options.header_file, os::small_file_limit);
  try {
    for (const auto line : base::lines(base::without_byte_order_mark(text))) headers.push_back(parse_header(line));
  } catch (const base::ParseError& error) {
    throw base::ParseError{options.header_file->string() + ": " + error.what()};
  }
  return headers;
}

// Someone who names the certificates to trust expects TLS, and a URL without a scheme is plain HTTP.
void require_tls_if_expected(const PrometheusOptions& options, std::string_view url) {
  const bool has_login = options.password_file || options.token_file || options.header_file ||
                         !options.headers.empty() || base::contains(url, "@");
  if (options.ca_file && has_login && !base::lowercase(url).starts_with("https://")) {
    throw base::ParseError{
        "--prometheus.ca-file needs a URL that starts with https://, or the login would go in clear"};
  }
}

}  // namespace

std::string parse_header(std::string_view text) {
  const auto [name, value] = base::cut(text, ':');
  const auto fits_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  const auto fits_value = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (name.empty() || value.empty() || !std::ranges::all_of(name, fits_name) ||
      !std::ranges::all_of(value, fits_value)) {
    throw base::ParseError{"expected a header on one line of ASCII, as in 'X-Scope-OrgID: TENANT'"};
  }
  return std::string{name}.append(": ").append(value);
}

PrometheusClient::PrometheusClient(const PrometheusOptions& options) : base_{base::trim(*options.url, "/ ")} {
  require_tls_if_expected(options, base_);
  for (const auto& header : options.headers) http_.add_users_header(header, false);
  for (const auto& header : secret_headers_of(options)) http_.add_users_header(header, true);
  set_up(http_, options);
  if (options.username)
    http_.use_password(*options.username, options.password_file ? secret_in(*options.password_file) : "");
  if (options.token_file) http_.use_bearer_token(secret_in(*options.token_file));
}

PrometheusClient::Answer PrometheusClient::get(const std::string& path, const Parameters& parameters) {
  const http::Url url{base_ + path};
  if (!url || base_.find_first_of("?#") != std::string::npos) {
    throw base::ParseError{"--prometheus.url: expected a URL such as http://prometheus:9090"};
  }
  for (const auto& [name, value] : parameters) {
    ::curl_url_set(url.get(), CURLUPART_QUERY, std::string{name}.append("=").append(value).c_str(),
                   CURLU_APPENDQUERY | CURLU_URLENCODE);
  }

  try {
    return http_.get(url, largest_answer);
  } catch (const http::LoginInClear& error) {
    throw base::ParseError{std::string{"--prometheus.url: "} + error.what()};
  } catch (const base::ReplyTooLarge& error) {
    throw TooMuch{std::string{"cannot ask Prometheus: "} + error.what()};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{std::string{"cannot ask Prometheus: "} + error.what()};
  }
}

}  // namespace evidence
