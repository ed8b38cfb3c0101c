#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "base/outcome.hpp"
#include "model/mitigations/kernel_options.hpp"
#include "model/mitigations/vulnerability.hpp"
#include "model/time.hpp"
#include "model/work/source.hpp"

// What collectors read, before any arithmetic. Counts are the source's own, and may fall or leap.

namespace model {

struct Processor {
  std::optional<std::string> vendor;
  std::optional<std::string> model_name;
  std::optional<std::string> microcode;
  std::optional<int> family;
  std::optional<int> model;
  std::optional<int> stepping;
  std::optional<bool> pcid;
  std::optional<bool> invpcid;
  std::optional<bool> hypervisor;
  std::optional<bool> smt;
  std::optional<std::string> smt_control;
  bool is_arm = false;
  std::optional<bool> pti_flag;
  std::optional<std::set<std::string>> features;  // those of its flags and bugs that mitigations are chosen by
  std::optional<double> threads_per_core;         // of those online; it is a fraction on a hybrid CPU

  bool operator==(const Processor&) const = default;
  [[nodiscard]] bool is_x86() const {
    return vendor == "GenuineIntel" || vendor == "AuthenticAMD" || vendor == "HygonGenuine";
  }
};

struct Kernel {
  std::string release;
  std::optional<std::vector<std::string>> boot_flags;  // only those about mitigations
  std::optional<std::string> build;
  std::optional<std::vector<std::string>> live_patches;  // only those that are enabled
  KernelOptions options;
  std::optional<bool> unprivileged_ebpf;
  std::optional<std::string> clock_source;
  std::optional<std::vector<std::string>> available_clock_sources;

  bool operator==(const Kernel&) const = default;
};

// Here user and nice leave out guests' time, so the modes add up.
enum class CpuMode { user, nice, system, idle, iowait, irq, softirq, steal, guest, guest_nice };
constexpr auto names_of(CpuMode /*tag*/) {
  using enum CpuMode;
  return std::to_array<base::Named<CpuMode>>({{user, "user"},
                                              {nice, "nice"},
                                              {system, "system"},
                                              {idle, "idle"},
                                              {iowait, "iowait"},
                                              {irq, "irq"},
                                              {softirq, "softirq"},
                                              {steal, "steal"},
                                              {guest, "guest"},
                                              {guest_nice, "guest_nice"}});
}

struct CpuTimes {
  std::map<CpuMode, std::uint64_t> ticks;
  Seconds tick{};
  std::size_t online_cpus = 0;  // 0 where the file lists none
};

enum class Event { context_switch, interrupt, page_fault, major_page_fault };
constexpr auto names_of(Event /*tag*/) {
  using enum Event;
  return std::to_array<base::Named<Event>>({{context_switch, "context_switch"},
                                            {interrupt, "interrupt"},
                                            {page_fault, "page_fault"},
                                            {major_page_fault, "major_page_fault"}});
}

enum class Direction { read, write };
constexpr auto names_of(Direction /*tag*/) {
  using enum Direction;
  return std::to_array<base::Named<Direction>>({{read, "read"}, {write, "write"}});
}

struct DiskCounts {
  std::uint64_t operations = 0;
  std::uint64_t milliseconds = 0;
};
using Disks = std::map<std::string, std::map<Direction, DiskCounts>>;

// Sessions are counted from version 14.
enum class PostgresCount {
  commits,
  rollbacks,
  returned,
  fetched,
  inserted,
  updated,
  deleted,
  blocks_hit,
  blocks_read,
  sessions,
};
constexpr auto names_of(PostgresCount /*tag*/) {
  using enum PostgresCount;
  return std::to_array<base::Named<PostgresCount>>({{commits, "commit"},
                                                    {rollbacks, "rollback"},
                                                    {returned, "returned"},
                                                    {fetched, "fetched"},
                                                    {inserted, "inserted"},
                                                    {updated, "updated"},
                                                    {deleted, "deleted"},
                                                    {blocks_hit, "hit"},
                                                    {blocks_read, "read"},
                                                    {sessions, "session"}});
}
using PostgresCounts = std::map<PostgresCount, std::uint64_t>;

struct PostgresDatabase {
  std::string name;
  PostgresCounts counts;
};

struct PostgresServer {
  std::string version;
  bool standby = false;
  Seconds started{};  // since 1970, by the server's clock
  Seconds clock{};
  bool commits_wait_for_disk = false;  // unless a session says otherwise
};

struct PostgresReading {
  Instant read_at;
  PostgresServer server;
  std::map<std::uint32_t, PostgresDatabase> databases;  // by OID: a name can be dropped and used again
  std::uint32_t own_database = 0;
  PostgresCounts own_counts;        // the exporter's transactions that ended before this reading, over all its sessions
  std::uint64_t next_write_id = 0;  // only a transaction that writes takes one
};

using WorkCounts = std::map<Unit, double>;

// The counters of any other server.
struct WorkReading {
  Instant read_at;
  std::map<std::string, WorkCounts> parts;  // such as frontends or databases, which come and go
  bool parts_reset_together = false;
  bool may_outlive_process = false;  // a new process may start from earlier counts, and not from 0
  WorkCounts own;                    // what the exporter's polls have added to the parts, over all its sessions
  std::optional<Seconds> uptime;
  std::optional<int> process;  // another one has other counters
};

// The CPU time that a local server's processes have used.
struct ServerCpuReading {
  Instant read_at;
  std::string counted_in;  // a cgroup or a process tree; another one's times do not follow on
  std::string service;     // as the profiler names it
  Seconds user{};
  Seconds system{};
  int root = 0;  // its first process, if that is known
};

// The exporter's own use of the machine.
struct Process {
  Seconds cpu{};
  Seconds started{};  // since 1970
  std::uint64_t resident_bytes = 0;
  std::uint64_t virtual_bytes = 0;
  std::uint64_t open_files = 0;
  std::uint64_t max_files = 0;
  std::uint64_t threads = 0;
};

struct CollectorStatus {
  base::Outcome outcome;
  Seconds took{};
  std::optional<std::size_t> abandoned_sessions;  // for collectors that ask a server
};

struct Readings {
  std::optional<Vulnerabilities> vulnerabilities;
  std::optional<Processor> processor;
  std::optional<Kernel> kernel;
  std::optional<CpuTimes> cpu;
  std::map<Event, std::uint64_t> events;
  std::optional<Disks> disks;
  // These four are by source.
  std::map<std::string, PostgresReading> postgres;
  std::map<std::string, WorkReading> work;
  std::map<std::string, ServerCpuReading> server_cpu;
  std::map<std::string, std::string> why_no_server_cpu;
  std::optional<Process> process;
  std::map<std::string, CollectorStatus> collectors;
};

}  // namespace model
