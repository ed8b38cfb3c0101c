#include "os/child.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>
#include <tuple>
#include <vector>

#include "os/checked.hpp"

namespace os {
namespace {

constexpr int first_free_descriptor = 3;
constexpr int milliseconds_to_die = 200;

// glibc has closefrom only from 2.34, and the kernel has close_range only from 5.9.
void close_all_after(int last_kept) {
  if (::syscall(__NR_close_range, last_kept + 1, ~0U, 0) == 0) return;
  std::vector<int> open;
  for (const auto& link : std::filesystem::directory_iterator{"/proc/self/fd"})
    open.push_back(std::stoi(link.path().filename().string()));
  for (const int descriptor : open) {
    if (descriptor > last_kept) ::close(descriptor);
  }
}

[[noreturn]] void live_as_child(const char* name, const Channel& parent, const Child::Body& body, int inherited) {
  // Ctrl-C and systemd signal the whole group, and the parent may still need its last answers.
  for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) std::signal(signal, SIG_IGN);
  ::prctl(PR_SET_NAME, name);
  try {
    body(keep_only(parent, inherited));
  } catch (const std::exception&) {
    ::_exit(1);
  }
  ::_exit(0);
}

pid_t fork_as_sibling() {
  constexpr long flags = CLONE_PARENT | SIGCHLD;
#if defined(__s390__)
  return static_cast<pid_t>(::syscall(SYS_clone, 0L, flags, 0L, 0L, 0L));
#else
  return static_cast<pid_t>(::syscall(SYS_clone, flags, 0L, 0L, 0L, 0L));
#endif
}

std::pair<pid_t, Channel> start_with(pid_t (*fork)(), const char* name, const Child::Body& body, int inherited) {
  auto ends = Channel::local_pair();
  const pid_t id = checked(fork(), "cannot start a process");
  if (id == 0) live_as_child(name, ends.second, body, inherited);
  return {id, std::move(ends.first)};
}

}  // namespace

Child::Child(const char* name, const Body& body) {
  std::signal(SIGCHLD, SIG_DFL);  // if our parent left it ignored, the ID could pass to a stranger unseen
  std::tie(id_, channel_) = start_with(::fork, name, body, -1);
}

Child::~Child() {
  kill();
  for (int tries = 0; tries < milliseconds_to_die && !ending(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
}

const std::optional<std::string>& Child::ending() {
  if (int status = 0; !ending_ && ::waitpid(id_, &status, WNOHANG) != 0) {
    ending_ = WIFSIGNALED(status) ? "was killed by signal " + std::to_string(WTERMSIG(status)) : "has ended";
  }
  return ending_;
}

bool Child::is_stopped() const {
  siginfo_t change{};
  return ::waitid(P_PID, static_cast<id_t>(id_), &change, WSTOPPED | WNOHANG | WNOWAIT) == 0 && change.si_pid == id_;
}

void Child::kill() {
  ::shutdown(channel_.descriptor(), SHUT_RDWR);
  if (!ending()) ::kill(id_, SIGKILL);
}

std::pair<pid_t, Channel> start_sibling(const char* name, const Child::Body& body, int inherited) {
  return start_with(fork_as_sibling, name, body, inherited);
}

Channel keep_only(const Channel& channel, int inherited) {
  ::dup2(channel.descriptor(), first_free_descriptor);
  const int last_kept = std::max(first_free_descriptor, inherited);
  close_all_after(last_kept);
  for (int descriptor = 0; descriptor < last_kept; ++descriptor) {
    if (descriptor != STDERR_FILENO && descriptor != first_free_descriptor && descriptor != inherited)
      ::close(descriptor);
  }
  return Channel{Descriptor{first_free_descriptor}};
}

}  // namespace os
