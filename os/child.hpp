#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "os/channel.hpp"

namespace os {

// A copy of this process that runs one function, with nothing open but stderr and a channel to its parent.
// It ends when the function throws, as it does once the parent has gone. Make it before any thread.
class Child {
 public:
  using Body = std::function<void(const Channel&)>;

  Child(const char* name, const Body& body);
  // Takes over one that start_sibling() made.
  Child(pid_t id, Channel channel) : id_{id}, channel_{std::move(channel)} {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] const Channel& channel() const { return channel_; }

  // How it ended, as in "was killed by signal 9", or nothing while it runs. Asking leaves no zombie.
  const std::optional<std::string>& ending();
  [[nodiscard]] bool is_stopped() const;
  // Refused if we have since become another user. It then ends by itself, as its channel is closed.
  void kill();

 private:
  pid_t id_ = 0;
  Channel channel_{Descriptor{}};
  std::optional<std::string> ending_;
};

// Starts such a process as a child of our own parent. The channel is for that parent. It keeps the descriptor
// `inherited` too.
std::pair<pid_t, Channel> start_sibling(const char* name, const Child::Body& body, int inherited = -1);

// Closes every descriptor but stderr, `inherited` and the channel, which is given back.
Channel keep_only(const Channel& channel, int inherited = -1);

}  // namespace os
