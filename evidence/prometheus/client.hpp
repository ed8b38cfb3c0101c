#pragma once

#include <string>
#include <vector>

#include "evidence/prometheus/options.hpp"
#include "http/client.hpp"

namespace evidence {

// One line such as "X-Scope-OrgID: tenant". Throws base::ParseError, which does not quote it.
std::string parse_header(std::string_view text);

// GETs from below Prometheus's URL.
class PrometheusClient {
 public:
  // Parsed, an answer takes up to 30 times its size. A larger one is asked for again in parts.
  static constexpr std::size_t largest_answer = std::size_t{4} << 20U;

  using Answer = http::Client::Response;
  using Parameters = std::vector<std::pair<std::string, std::string>>;

  explicit PrometheusClient(const PrometheusOptions& options);

  Answer get(const std::string& path, const Parameters& parameters);

 private:
  std::string base_;
  http::Client http_;
};

}  // namespace evidence
