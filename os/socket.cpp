#include "os/socket.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <memory>
#include <stdexcept>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/trouble.hpp"
#include "os/checked.hpp"
#include "os/descriptor.hpp"

namespace os {
namespace {

using Addresses = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

constexpr int keepalive_idle_seconds = 30;
constexpr int keepalive_interval_seconds = 5;
constexpr int unacknowledged_milliseconds = 10000;

Addresses look_up(const std::string& host, std::uint16_t port) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found); error != 0) {
    throw std::runtime_error{"cannot resolve " + host + ": " + ::gai_strerror(error)};
  }
  return {found, &::freeaddrinfo};
}

void set_option(int socket, int level, int option, int value) {
  ::setsockopt(socket, level, option, &value, sizeof value);
}

Descriptor new_stream_socket(int family) {
  return Descriptor{::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
}

// Empty for a Unix socket.
std::pair<std::string, std::uint16_t> address_at(int (*end)(int, sockaddr*, socklen_t*), int socket) {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  checked(end(socket, address, &length), "the connection has no address");
  if (address->sa_family == AF_UNIX) return {};
  ::getnameinfo(address, length, host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), base::to_number<std::uint16_t>(port.data()).value_or(0)};
}

}  // namespace

Descriptor listen_at(const std::string& host, std::uint16_t port) {
  const char* const everywhere = new_stream_socket(AF_INET6).get() >= 0 ? "::" : "0.0.0.0";
  const auto addresses = look_up(host.empty() ? everywhere : host, port);
  // As in Go, a name that has both kinds, such as localhost, means IPv4.
  const addrinfo* chosen = addresses.get();
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = addresses.get();

  const auto failure = "cannot listen on port " + std::to_string(port) + (host.empty() ? "" : " of " + host);
  auto socket = new_stream_socket(chosen->ai_family);
  set_option(checked(socket.get(), failure), SOL_SOCKET, SO_REUSEADDR, 1);
  set_option(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, 0);
  set_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  checked(::bind(socket.get(), chosen->ai_addr, chosen->ai_addrlen), failure);
  checked(::listen(socket.get(), SOMAXCONN), failure);
  return socket;
}

Descriptor start_connecting_to_loopback(std::uint16_t port) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto socket = new_stream_socket(AF_INET);
  checked(socket.get(), "cannot make a socket");
  const int result = ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  if (result != 0 && errno != EINPROGRESS) checked(result, "cannot connect");
  return socket;
}

std::pair<std::string, std::uint16_t> own_address(int socket) { return address_at(::getsockname, socket); }

bool peer_has_closed(int socket) {
  pollfd watched{.fd = socket, .events = POLLRDHUP};
  return ::poll(&watched, 1, 0) > 0;
}

void give_up_on_vanished_host(int socket) {
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, keepalive_idle_seconds);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, keepalive_interval_seconds);
  set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, unacknowledged_milliseconds);
}

Peer tcp_peer(std::string_view host, std::string_view own_host, std::uint16_t port) {
  return {.is_local = host.starts_with("127.") || host == own_host, .port = port};
}

Peer peer_of(int socket) {
  const auto [host, port] = address_at(::getpeername, socket);
  if (!host.empty()) return tcp_peer(host, own_address(socket).first, port);
  ucred listener{};
  socklen_t length = sizeof listener;
  ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &listener, &length);
  return {true, listener.pid > 0 ? std::optional{listener.pid} : std::nullopt};
}

std::string exchange(int socket, std::string_view request, std::size_t limit, base::Seconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  checked(::send(socket, request.data(), request.size(), MSG_NOSIGNAL), "cannot write to the server");
  std::string reply;
  std::array<char, 8192> buffer{};
  while (reply.size() <= limit) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    pollfd watched{.fd = socket, .events = POLLIN};
    if (left.count() <= 0) throw base::Failure{"the server did not finish its reply in time", base::Trouble::timeout};
    if (::poll(&watched, 1, static_cast<int>(left.count())) <= 0) continue;
    const auto count = checked(::recv(socket, buffer.data(), buffer.size(), 0), "cannot read from the server");
    if (count == 0) return reply;
    reply.append(buffer.data(), static_cast<std::size_t>(count));
  }
  throw base::reply_too_large(limit);
}

}  // namespace os
