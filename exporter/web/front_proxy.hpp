#pragma once

#include <event2/listener.h>

#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "exporter/web/address.hpp"
#include "exporter/web/client_connection.hpp"

namespace exporter {

// Holds the public port on one thread, and hands whole requests to the HTTP server on loopback.
//
// CivetWeb cannot hold it. Debian's build has no IPv6 and crashes on TLS, and every build gives a thread to each
// client, however silent.
class FrontProxy {
 public:
  static constexpr std::size_t most_clients = 256;
  // This bounds the CPU time that clients can make us use. Those who come faster wait in the kernel's queue.
  static constexpr Rate usual_arrivals{base::Seconds{0.01}, 500};

  // Throws if it cannot listen there.
  FrontProxy(const Address& address, Access& access, Rate arrivals);
  FrontProxy(const FrontProxy&) = delete;
  FrontProxy& operator=(const FrontProxy&) = delete;
  ~FrontProxy() { close(); }

  void open(std::uint16_t server_port);
  void close();

  [[nodiscard]] const Address& address() const { return address_; }

  // Whether a connection to the HTTP server from this port of 127.0.0.1 is ours. Safe to call from any thread.
  [[nodiscard]] bool has_sent(int port) const;

 private:
  void admit(os::Descriptor socket);
  void pause_listening();
  os::Descriptor connect_for(const ClientConnection& client);
  bool may_warn();
  void report_unreachable(std::string_view cause);
  void forget_port_of(const ClientConnection& client);
  void destroy(const ClientConnection& client);

  template <typename Thing>
  using Owned = std::unique_ptr<Thing, void (*)(Thing*)>;

  Access& access_;
  TokenBucket arrivals_;
  TokenBucket warnings_{{std::chrono::minutes{1}, 1}};
  Address address_;
  std::uint16_t server_port_ = 0;
  os::Descriptor stop_;
  Owned<event_base> events_;
  Owned<evconnlistener> listener_{nullptr, ::evconnlistener_free};
  ClientConnection::Host host_;
  std::list<ClientConnection> clients_;  // oldest first

  mutable std::mutex mutex_;
  std::map<const ClientConnection*, int> own_ports_;
  std::thread thread_;
};

}  // namespace exporter
