#include "evidence/server.hpp"

#include <thread>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/file.hpp"

namespace evidence {
namespace {

constexpr long connect_timeout_seconds = 10;
constexpr long answer_timeout_seconds = 130;  // Prometheus gives up on a query after 120

constexpr int most_retries = 5;
constexpr base::Seconds first_wait{0.5};
constexpr base::Seconds longest_wait{60};

}  // namespace

void set_up(http::Client& client, const ServerOptions& options) {
  client.set(CURLOPT_CONNECTTIMEOUT, connect_timeout_seconds);
  client.set(CURLOPT_TIMEOUT, answer_timeout_seconds);
  client.set(CURLOPT_ACCEPT_ENCODING, "");
  client.set(CURLOPT_USERAGENT, options.user_agent.c_str());
  if (options.ca_file) client.set(CURLOPT_CAINFO, options.ca_file->c_str());
}

bool Backoff::waits_after(const http::Client::Response& reply) {
  if (!is_passing_failure(reply.status)) {
    failures_ = 0;
    return false;
  }
  if (failures_ == most_retries) return false;
  const auto own_wait = first_wait * (1 << failures_++);
  std::this_thread::sleep_for(std::clamp(reply.retry_after, own_wait, longest_wait));
  return true;
}

std::string secret_in(const std::filesystem::path& path) {
  // What leads to no folder may be the secret itself, and so is not repeated.
  std::error_code error;
  if (!std::filesystem::exists(path, error) && !std::filesystem::is_directory(path.parent_path(), error))
    throw base::ParseError{"the file with the token or password does not exist. Give its path, and not what it holds"};
  const auto text = os::read_users_file(path, os::small_file_limit);
  const auto secret = base::trim(base::without_byte_order_mark(text), "\r\n");
  if (base::trim(secret).empty()) throw base::ParseError{path.string() + " must hold one line, and is blank"};
  if (secret.find_first_of("\r\n") != std::string_view::npos) {
    throw base::ParseError{path.string() + " must hold one line"};
  }
  return std::string{secret};
}

}  // namespace evidence
