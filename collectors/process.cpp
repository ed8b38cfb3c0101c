#include "collectors/process.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <ctime>

#include "os/kernel_file.hpp"
#include "os/processes.hpp"

namespace collectors {

// Not a fact about the host, so it ignores --path.procfs.
Collector process(const Options& /*options*/) {
  const model::Seconds started = std::chrono::system_clock::now().time_since_epoch();
  return [started, file = os::KernelFile{"/proc/self/stat"}](model::Readings& readings) mutable {
    const auto stat = file.read();
    const os::StatFields fields{stat};
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);

    readings.process = {
        .cpu = model::Seconds{static_cast<double>(std::clock()) / CLOCKS_PER_SEC},
        .started = started,
        .resident_bytes = fields[os::StatFields::rss] * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE)),
        .virtual_bytes = fields[os::StatFields::vsize],
        .open_files = os::list_folder("/proc/self/fd", files.rlim_cur).size() - 1,  // less the listing's own
        .max_files = files.rlim_cur,
        .threads = fields[os::StatFields::num_threads]};
  };
}

}  // namespace collectors
