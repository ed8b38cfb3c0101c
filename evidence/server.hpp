#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "http/client.hpp"

// What the clients of Prometheus and Zabbix share.
namespace evidence {

struct ServerOptions {
  std::optional<std::string> url;
  std::string user_agent;
  std::optional<std::filesystem::path> token_file;
  std::optional<std::filesystem::path> ca_file;
};

void set_up(http::Client& client, const ServerOptions& options);

// The one line that the file holds. No error quotes it.
std::string secret_in(const std::filesystem::path& path);

constexpr bool is_passing_failure(long status) { return status == 429 || status / 100 == 5; }

// Exponential back-off, for a server that is busy or has failed for the moment.
class Backoff {
 public:
  // Returns whether to ask again, after waiting. It gives up after several such replies in a row.
  bool waits_after(const http::Client::Response& reply);
  [[nodiscard]] int failures() const { return failures_; }

 private:
  int failures_ = 0;
};

}  // namespace evidence
