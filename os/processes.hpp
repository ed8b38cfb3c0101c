#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "os/kernel_file.hpp"

namespace os {

// How many generations are followed between a server and its workers.
inline constexpr int deepest_process_tree = 32;

// A process's `stat` file, which must outlive this. Throws ParseError for a name or field that it lacks.
class StatFields {
 public:
  // Their numbers in proc(5).
  enum Field : std::size_t {
    state = 3,
    ppid,
    flags = 9,
    minflt,
    cminflt,
    majflt,
    cmajflt,
    utime,
    stime,
    cutime,
    cstime,
    num_threads = 20,
    starttime = 22,
    vsize,
    rss,
  };

  explicit StatFields(std::string_view text);

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::uint64_t operator[](Field number) const;

 private:
  std::string_view name_;
  std::vector<std::string_view> from_state_;
};

// From a process's `stat` file. The times are of all its threads, and of the children that it has waited for.
struct ProcessStat {
  std::string name;
  int parent = 0;
  bool is_kernel_thread = false;
  base::Seconds user{};
  base::Seconds system{};
  std::uint64_t started = 0;  // in ticks since the boot
  std::uint64_t page_faults = 0;
};
ProcessStat parse_process_stat(std::string_view text);

// What a process asked for, or a seccomp filter forced on it. What the kernel does for every process is left out.
struct SpeculationRestrictions {
  bool store_bypass = false;       // SSBD
  bool indirect_branches = false;  // STIBP, and IBPB on each switch
};
SpeculationRestrictions restrictions_in_status(std::string_view status);

// A process that is read again and again, through two files that stay open.
class FollowedProcess {
 public:
  FollowedProcess(const std::filesystem::path& procfs, int process);

  std::optional<ProcessStat> stat();
  // Those of its first thread, as of the last stat(). Nothing if it has ended, or the kernel has no list.
  std::optional<std::vector<int>> children();

 private:
  KernelFile stat_;
  KernelFile children_;
  std::uint64_t started_ = 0;
};

// Other users' processes, by the files that need no privilege and take no lock on their memory.
class Processes {
 public:
  // Without the kubelet's folder of logs, a pod's processes go by their containers.
  explicit Processes(std::filesystem::path procfs, std::filesystem::path container_logs = {})
      : procfs_{std::move(procfs)}, container_logs_{std::move(container_logs)} {}

  // Each gives nothing, or nothing in the list, for a process that has ended or is hidden from us.
  // Any other failure is thrown.
  [[nodiscard]] std::optional<ProcessStat> stat(int process) const;
  [[nodiscard]] std::optional<unsigned> owner(int process) const;
  [[nodiscard]] std::vector<int> threads(int process) const;
  [[nodiscard]] std::vector<int> children(int process, int thread) const;
  [[nodiscard]] std::uint64_t context_switches(int process, int thread) const;
  // Its path in the version 2 hierarchy.
  [[nodiscard]] std::optional<std::string> cgroup(int process) const;
  // Outside any service, as in a login session, that is the program's name. It is fit for a label.
  [[nodiscard]] std::optional<std::string> service(int process) const;
  [[nodiscard]] std::optional<std::string> service_in(std::string_view cgroups) const;
  [[nodiscard]] SpeculationRestrictions restrictions(int process) const;

  [[nodiscard]] FollowedProcess follow(int process) const { return FollowedProcess{procfs_, process}; }

  [[nodiscard]] std::vector<int> all() const;
  // Of the sockets that listen on a TCP port.
  [[nodiscard]] std::vector<unsigned> owners_of_port(std::uint16_t port) const;

 private:
  [[nodiscard]] std::optional<std::string> read(int process, const std::string& file) const;

  std::filesystem::path procfs_;
  std::filesystem::path container_logs_;
};

}  // namespace os
