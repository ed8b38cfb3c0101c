// Debian's libcrypt calls this function of glibc 2.36, though only to make new salts.

#include <sys/random.h>

#include <cstdlib>

namespace portable {

void fill_with_random_bytes(void* bytes, std::size_t count) asm("arc4random_buf");

void fill_with_random_bytes(void* bytes, std::size_t count) {
  // It has no way to report a failure, and bytes that are not random would be worse than none.
  if (::getrandom(bytes, count, 0) != static_cast<ssize_t>(count)) std::abort();
}

}  // namespace portable
