// A patch of known size: runs a command under a seccomp filter that makes every system call do 600 divisions, or as
// many as are asked for.
//   slow_calls [DIVISIONS] COMMAND...
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const std::size_t asked = std::strtoul(argv[1], nullptr, 10);
  char** command = argv + (asked > 0 ? 2 : 1);
  if (*command == nullptr) return 2;
  // Reading an argument stops the kernel from caching the verdict.
  std::vector<sock_filter> steps{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args)}};
  steps.insert(steps.end(), asked > 0 ? asked : 600, {BPF_ALU | BPF_DIV | BPF_K, 0, 0, 3});
  steps.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  const sock_fprog filter{static_cast<unsigned short>(steps.size()), steps.data()};
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0) {
    ::execvp(*command, command);
  }
  std::perror("slow_calls");
  return 1;
}
