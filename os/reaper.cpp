#include "os/reaper.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "base/attempt.hpp"
#include "os/checked.hpp"
#include "os/processes.hpp"

namespace os {
namespace {

constexpr int killed_status = 128;
constexpr std::size_t most_left_running = 100000;

base::Seconds seconds_in(const timeval& time) {
  return std::chrono::seconds{time.tv_sec} + std::chrono::microseconds{time.tv_usec};
}

// A zombie still shows its times, and we reap none meanwhile. Parents are read first, so none is counted twice.
void add_unreaped(ResourceUsage& usage) {
  const Processes processes{"/proc"};
  const int self = std::stoi(std::filesystem::read_symlink("/proc/self"));  // /proc may be of an outer PID namespace
  auto tree = processes.children(self, self);
  for (std::size_t index = 0; index < std::min(tree.size(), most_left_running); ++index) {
    const int process = tree[index];
    const auto stat = processes.stat(process);
    if (!stat) continue;
    usage.user += stat->user;
    usage.system += stat->system;
    usage.page_faults += stat->page_faults;
    for (const int thread : processes.threads(process)) {
      usage.context_switches += processes.context_switches(process, thread);
      std::ranges::copy(processes.children(process, thread), std::back_inserter(tree));
    }
  }
}

}  // namespace

void adopt_orphans() { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

int reap_until_end_of(pid_t command) {
  int status = 0;
  while (checked(::wait(&status), "cannot wait for the command") != command) continue;
  return WIFSIGNALED(status) ? killed_status + WTERMSIG(status) : WEXITSTATUS(status);
}

ResourceUsage usage_of_descendants() {
  pid_t reaped = 1;
  while (reaped > 0) reaped = ::waitpid(-1, nullptr, WNOHANG);
  const bool some_still_run = reaped == 0;
  rusage ended{};
  ::getrusage(RUSAGE_CHILDREN, &ended);
  ResourceUsage usage{seconds_in(ended.ru_utime), seconds_in(ended.ru_stime),
                      static_cast<std::uint64_t>(ended.ru_nvcsw + ended.ru_nivcsw),
                      static_cast<std::uint64_t>(ended.ru_minflt + ended.ru_majflt)};
  // Not every kernel lists a process's children.
  usage.lacks_running = some_still_run && base::attempt([&] { add_unreaped(usage); }).health != base::Health::up;
  return usage;
}

}  // namespace os
