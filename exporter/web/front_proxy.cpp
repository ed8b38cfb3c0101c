#include "exporter/web/front_proxy.hpp"

#include <spdlog/spdlog.h>
#include <sys/eventfd.h>

#include <algorithm>

#include "base/attempt.hpp"
#include "os/checked.hpp"
#include "os/signals.hpp"
#include "os/socket.hpp"

namespace exporter {
namespace {

constexpr timeval listening_pause{.tv_usec = 100'000};

FrontProxy& front_at(void* pointer) { return *static_cast<FrontProxy*>(pointer); }

}  // namespace

FrontProxy::FrontProxy(const Address& address, Access& access, Rate arrivals)
    : access_{access},
      arrivals_{arrivals},
      stop_{os::checked(::eventfd(0, EFD_CLOEXEC), "cannot make an event")},
      events_{::event_base_new(), ::event_base_free},
      host_{events_.get(), [this](ClientConnection& client) { return connect_for(client); },
            [this](ClientConnection& client) { forget_port_of(client); },
            [this](ClientConnection& client) { destroy(client); },
            [this](std::string_view cause) { report_unreachable(cause); }} {
  auto socket = os::listen_at(address.host, address.port);
  std::tie(address_.host, address_.port) = os::own_address(socket.get());
  const auto on_client = [](evconnlistener* /*listener*/, int client, sockaddr* /*from*/, int /*size*/, void* self) {
    front_at(self).admit(os::Descriptor{client});
  };
  constexpr int already_listening = 0;
  if (events_) {
    listener_.reset(::evconnlistener_new(events_.get(), on_client, this, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC,
                                         already_listening, socket.get()));
  }
  if (!listener_) throw std::runtime_error{"libevent could not start"};
  socket.release();
  // Without a free descriptor the client stays in the queue, and would wake us again at once.
  ::evconnlistener_set_error_cb(listener_.get(),
                                [](evconnlistener* /*listener*/, void* self) { front_at(self).pause_listening(); });
}

void FrontProxy::open(std::uint16_t server_port) {
  server_port_ = server_port;
  const auto on_stop = [](int /*stop*/, short /*event*/, void* events) {
    ::event_base_loopbreak(static_cast<event_base*>(events));
  };
  os::checked(::event_base_once(events_.get(), stop_.get(), EV_READ, on_stop, events_.get(), nullptr),
              "libevent could not start");
  thread_ = std::thread{[this] {
    ::pthread_setname_np(::pthread_self(), "front");
    os::ignore_broken_pipes_in_this_thread();
    ::event_base_dispatch(events_.get());
    while (!clients_.empty()) destroy(clients_.front());
    ::event_base_loop(events_.get(), EVLOOP_NONBLOCK);  // in which libevent closes their sockets
    listener_.reset();
  }};
}

void FrontProxy::close() {
  if (!thread_.joinable()) return;
  ::eventfd_write(stop_.get(), 1);
  thread_.join();
}

bool FrontProxy::has_sent(int port) const {
  const std::lock_guard lock{mutex_};
  return std::ranges::any_of(own_ports_, [&](const auto& own) { return own.second == port; });
}

void FrontProxy::admit(os::Descriptor socket) {
  const base::Instant now = std::chrono::steady_clock::now();
  arrivals_.take_token(now);
  if (!arrivals_.has_token(now)) pause_listening();
  if (clients_.size() >= most_clients) {
    // A scraper asks at once, so it is never the one that has dawdled longest.
    const auto slowest = std::ranges::find(clients_, false, &ClientConnection::awaits_answer);
    if (slowest == clients_.end()) return;
    destroy(*slowest);
  }
  const auto outcome = base::attempt([&] { clients_.emplace_back(host_, std::move(socket), access_.policy()); });
  if (outcome.health != base::Health::up && may_warn()) spdlog::warn("a client was dropped: {}", outcome.cause);
}

void FrontProxy::pause_listening() {
  ::evconnlistener_disable(listener_.get());
  const auto resume = [](int /*none*/, short /*event*/, void* self) {
    ::evconnlistener_enable(front_at(self).listener_.get());
  };
  ::event_base_once(events_.get(), -1, EV_TIMEOUT, resume, this, &listening_pause);
}

os::Descriptor FrontProxy::connect_for(const ClientConnection& client) {
  auto socket = os::start_connecting_to_loopback(server_port_);
  const std::lock_guard lock{mutex_};
  own_ports_[&client] = os::own_address(socket.get()).second;
  return socket;
}

bool FrontProxy::may_warn() {
  const base::Instant now = std::chrono::steady_clock::now();
  if (!warnings_.has_token(now)) return false;
  warnings_.take_token(now);
  return true;
}

void FrontProxy::report_unreachable(std::string_view cause) {
  if (!may_warn()) return;
  spdlog::warn("requests get 502, as the exporter cannot reach its own port {} on 127.0.0.1: {}", server_port_, cause);
}

// Before the port is free for another process to take.
void FrontProxy::forget_port_of(const ClientConnection& client) {
  const std::lock_guard lock{mutex_};
  own_ports_.erase(&client);
}

void FrontProxy::destroy(const ClientConnection& client) {
  forget_port_of(client);
  clients_.remove_if([&](const ClientConnection& one) { return &one == &client; });
}

}  // namespace exporter
