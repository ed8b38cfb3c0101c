#include "os/core_dumps.hpp"

#include <fstream>

namespace os {

void keep_memory_out_of_core_dumps() {
  // A kernel without this file makes no core dumps.
  std::ofstream{"/proc/self/coredump_filter"} << "0x10";  // only the ELF headers
}

}  // namespace os
