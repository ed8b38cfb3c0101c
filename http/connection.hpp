#pragma once

#include <string>
#include <string_view>

#include "http/client.hpp"

namespace http {

// A connection that libcurl opens, with TLS for an https URL, for a protocol that is not HTTP. Once it is open, it
// waits for as long as the other host is there.
class Connection {
 public:
  struct Closed : std::runtime_error {
    Closed() : std::runtime_error{"the server closed the connection"} {}
  };

  Connection(Client client, const Url& url);

  // Both throw Closed.
  void send(std::string_view bytes);
  std::string receive_some();

  [[nodiscard]] os::Peer peer() const { return os::peer_of(socket_); }

 private:
  void await(short events) const;

  Client client_;
  int socket_ = -1;
};

}  // namespace http
