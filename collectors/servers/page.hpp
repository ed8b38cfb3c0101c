#pragma once

#include <atomic>

#include "collectors/servers/server.hpp"
#include "http/client.hpp"

namespace collectors {

inline constexpr base::Seconds page_timeout{4};  // less than the poller's, so no request is ever abandoned
inline constexpr std::size_t largest_page = std::size_t{16} << 20U;

// With our limits, and past any proxy that the environment names.
http::Client new_client();

// A status page. Each visit is a connection of its own, so that none keeps a reloaded server's old process alive.
class Page {
 public:
  // Throws base::ParseError for a bad URL.
  Page(std::string url, const Options& options, std::size_t limit = largest_page);

  // Fetches the page, and gives it to `parse`. Throws unless the status is 200. Safe to call from any thread.
  [[nodiscard]] Reply read(const std::function<model::WorkReading(std::string_view)>& parse) const;

  // For a server that counts our visits with the users'.
  [[nodiscard]] model::WorkCounts visits() const;

 private:
  [[nodiscard]] http::Client::Response fetch() const;

  std::string url_;
  std::optional<std::filesystem::path> netrc_;
  std::size_t limit_;
  std::shared_ptr<std::atomic<std::uint64_t>> visits_ = std::make_shared<std::atomic<std::uint64_t>>();
};

}  // namespace collectors
