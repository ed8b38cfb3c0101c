#include "http/connection.hpp"

#include <poll.h>

#include <array>

namespace http {

Connection::Connection(Client client, const Url& url) : client_{std::move(client)} {
  client_.set(CURLOPT_SSL_ENABLE_ALPN, 0L);
  socket_ = client_.connect(url);
  os::give_up_on_vanished_host(socket_);
}

void Connection::send(std::string_view bytes) {
  while (!bytes.empty()) {
    std::size_t sent = 0;
    const auto result = ::curl_easy_send(client_.handle(), bytes.data(), bytes.size(), &sent);
    if (result == CURLE_AGAIN) {
      await(POLLOUT);
    } else if (result != CURLE_OK) {
      throw Closed{};
    }
    bytes.remove_prefix(sent);
  }
}

std::string Connection::receive_some() {
  std::array<char, 4096> buffer{};
  for (;;) {
    std::size_t count = 0;
    const auto result = ::curl_easy_recv(client_.handle(), buffer.data(), buffer.size(), &count);
    if (result == CURLE_OK && count > 0) return {buffer.data(), count};
    if (result != CURLE_AGAIN) throw Closed{};
    await(POLLIN);
  }
}

void Connection::await(short events) const {
  pollfd watched{.fd = socket_, .events = events};
  ::poll(&watched, 1, -1);
}

}  // namespace http
