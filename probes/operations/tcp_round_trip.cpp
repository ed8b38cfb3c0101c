#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "base/errors.hpp"
#include "os/checked.hpp"
#include "probes/operations/operations.hpp"

namespace probes {
namespace {

constexpr std::chrono::seconds loopback_timeout{1};

os::Channel tcp_socket() {
  os::Channel socket{os::Descriptor{os::checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "no TCP")}};
  socket.limit_waits_to(loopback_timeout);
  const int on = 1;
  ::setsockopt(socket.descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return socket;
}

struct SocketAddress {
  sockaddr_in ipv4{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof ipv4;

  sockaddr* any() { return reinterpret_cast<sockaddr*>(&ipv4); }
};

std::pair<os::Channel, os::Channel> loopback_pair() {
  constexpr std::string_view failure = "cannot connect over loopback";
  const auto listener = tcp_socket();
  SocketAddress address;
  os::checked(::bind(listener.descriptor(), address.any(), address.size), failure);
  os::checked(::listen(listener.descriptor(), 1), failure);
  os::checked(::getsockname(listener.descriptor(), address.any(), &address.size), failure);

  auto client = tcp_socket();
  os::checked(::connect(client.descriptor(), address.any(), address.size), failure);
  // It inherits the listener's options. If a stranger got in first, the first round times out and we start again.
  os::Descriptor server{os::checked(::accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), failure)};
  return {std::move(client), os::Channel{std::move(server)}};
}

// One thread holds both ends, so this is four calls and a long stretch of kernel code, with no context switch.
class TcpRoundTrip final : public Probe {
 public:
  Seconds run(std::size_t count) override {
    return timed(count, [&] {
      ends_.first.send('\0');
      ends_.second.send(ends_.second.receive<char>());
      static_cast<void>(ends_.first.receive<char>());
    });
  }

 private:
  std::pair<os::Channel, os::Channel> ends_ = loopback_pair();
};

}  // namespace

std::unique_ptr<Probe> tcp_round_trip_probe() {
  try {
    return std::make_unique<TcpRoundTrip>();
  } catch (const std::system_error& error) {
    // A sandbox may have no loopback or forbid sockets, but running out of something is a failure.
    for (const int lack : {EMFILE, ENFILE, ENOMEM, ENOBUFS}) {
      if (error.code().value() == lack) throw;
    }
    throw base::Unavailable{error.what()};
  }
}

}  // namespace probes
