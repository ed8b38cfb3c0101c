#include "os/helper.hpp"

#include <algorithm>
#include <csignal>
#include <system_error>

namespace os {
namespace {

constexpr std::chrono::seconds fork_timeout{1};

// Each answer is the new process's ID with its channel, or a negative errno.
[[noreturn]] void serve_forks(const Channel& parent, const char* name, const Child::Body& body, int inherited) {
  while (true) {
    static_cast<void>(parent.receive<char>());
    try {
      const auto [id, channel] = start_sibling(name, body, inherited);
      parent.send_channel(id, &channel);
    } catch (const std::system_error& error) {
      parent.send_channel(-error.code().value(), nullptr);
    }
  }
}

}  // namespace

Helper::Helper(const char* name, const Child::Body& body, const std::function<int()>& drop_privileges)
    : child_{std::in_place, name, body},
      fork_server_{"mitigation_fork",
                   [&](const Channel& parent) { serve_forks(parent, name, body, drop_privileges()); }},
      id_{child_->id()} {}

const Child& Helper::child() {
  const bool can_restart = !fork_server_.ending();
  const bool has_ended = child_->ending().has_value();
  if (!why_down_ && !has_ended) return *child_;

  if (!why_down_) {
    replace("its process " + *child_->ending());
  } else if (can_restart && has_ended && std::chrono::steady_clock::now() >= restart_at_) {
    restart();
    return *child_;
  }
  throw std::runtime_error{*why_down_ + (can_restart ? "; it will be started again"
                                                     : "; mitigation_fork has ended too, so restart the exporter")};
}

void Helper::replace(std::string cause) {
  if (why_down_) return;
  child_->kill();
  why_down_ = std::move(cause);
  const base::Instant now = std::chrono::steady_clock::now();
  pause_ = now - started_at_ >= longest_pause ? first_pause : std::clamp(2 * pause_, first_pause, longest_pause);
  restart_at_ = now + pause_;
}

void Helper::restart() {
  const auto& channel = fork_server_.channel();
  if (fork_server_.is_stopped()) ::kill(fork_server_.id(), SIGCONT);
  if (!std::exchange(has_asked_, true)) channel.send('\0');
  if (!channel.wait_to_receive(fork_timeout)) throw std::runtime_error{*why_down_ + "; it is being started again"};

  has_asked_ = false;
  auto [id, end] = channel.receive_channel();
  if (id < 0) throw std::system_error{-id, std::generic_category(), "its process cannot be started again"};
  child_.emplace(id, std::move(end));
  id_ = id;
  started_at_ = std::chrono::steady_clock::now();
  why_down_.reset();
}

}  // namespace os
