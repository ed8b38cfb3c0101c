#include "os/descriptor_limit.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "os/checked.hpp"

namespace os {
namespace {

int descriptor_limit() {
  rlimit files{};
  checked(::getrlimit(RLIMIT_NOFILE, &files), "cannot read the limit on open files");
  return static_cast<int>(std::min<rlim_t>(files.rlim_cur, std::numeric_limits<int>::max()));
}

}  // namespace

// The kernel always hands out the lowest free number.
bool may_stay_open(int descriptor) { return descriptor < descriptor_limit() / 4; }

void require_spare_descriptors(std::size_t wanted) {
  const int limit = descriptor_limit();
  std::size_t spare = 0;
  for (int number = limit / 4; number < limit && spare < wanted; ++number) {
    if (::fcntl(number, F_GETFD) < 0) ++spare;
  }
  if (spare >= wanted) return;
  throw std::runtime_error{"the limit of " + std::to_string(limit) +
                           " open files is too low to serve; raise it to 1024 with ulimit -n or LimitNOFILE"};
}

}  // namespace os
