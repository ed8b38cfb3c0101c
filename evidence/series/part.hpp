#pragma once

#include <vector>

#include "base/names.hpp"

namespace evidence {

// A signal is made of one or more parts.
enum class Part {
  kernel,
  system,
  irq,
  softirq,
  user,
  nice,
  guest,
  guest_nice,
  other,
  steal,
  iowait,
  idle,
  cpu,
  transactions,
  commits,
  rollbacks,
  queries,
  requests,
  packets,
  iops,
  latency,
  rows_read,
  rows_written,
  cpus,
  postgres_version,
};
using Parts = std::vector<Part>;

enum class Quantity { text, cpu_time, rate, duration, number };

struct PartRow {
  Part value;
  std::string_view name;
  Quantity quantity;
};

constexpr auto names_of(Part /*tag*/) {
  using enum Part;
  using enum Quantity;
  return std::to_array<PartRow>({
      {kernel, "kernel", text},
      {system, "system", cpu_time},
      {irq, "irq", cpu_time},
      {softirq, "softirq", cpu_time},
      {user, "user", cpu_time},
      {nice, "nice", cpu_time},
      {guest, "guest", cpu_time},
      {guest_nice, "guest_nice", cpu_time},
      {other, "other", cpu_time},
      {steal, "steal", cpu_time},
      {iowait, "iowait", cpu_time},
      {idle, "idle", cpu_time},
      {cpu, "cpu", cpu_time},
      {transactions, "tps", rate},
      {commits, "tps", rate},
      {rollbacks, "tps", rate},
      {queries, "tps", rate},
      {requests, "tps", rate},
      {packets, "tps", rate},
      {iops, "iops", rate},
      {latency, "disk_latency_ms", duration},
      {rows_read, "rows_read", rate},
      {rows_written, "rows_written", rate},
      {cpus, "cpus", number},
      {postgres_version, "postgres_version", number},
  });
}

constexpr Quantity quantity_of(Part part) { return base::row_of(part).quantity; }
constexpr bool is_load(Part part) { return base::name_of(part) == "tps"; }

// Whether a comparison can do with this part alone.
constexpr bool tells_cpu_time(Part part) { return part == Part::system || part == Part::cpu || part == Part::idle; }

}  // namespace evidence
