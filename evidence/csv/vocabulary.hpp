#pragma once

#include "evidence/csv/options.hpp"

// What the names of columns and series mean, as monitoring tools and people write them.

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
};

enum class Quantity { text, cpu_time, rate, duration };

struct PartRow {
  Part value;
  std::string_view name;
  Quantity quantity;
  std::optional<Column> column;  // the one whose --csv.column takes the place of this part's usual names
  std::string_view words;        // in lower case, and with only letters and digits
};

constexpr auto names_of(Part /*tag*/) {
  using enum Part;
  using enum Quantity;
  return std::to_array<PartRow>({
      {kernel, "kernel", text, Column::kernel, "kernel kernelversion kernelrelease release"},
      {system, "system", cpu_time, Column::system, "system sys sy kernelmode"},
      {irq, "irq", cpu_time, {}, "irq irqs hardirq interrupt hiq"},
      {softirq, "softirq", cpu_time, {}, "softirq softirqs soft siq"},
      {user, "user", cpu_time, Column::user, "user usr us"},
      {nice, "nice", cpu_time, {}, "nice"},
      {guest, "guest", cpu_time, {}, "guest"},
      {guest_nice, "guest nice", cpu_time, {}, "guestnice gnice"},
      {steal, "steal", cpu_time, Column::steal, "steal stolen stl"},
      {iowait, "iowait", cpu_time, {}, "iowait wait wai wa"},
      {idle, "idle", cpu_time, Column::idle, "idle idl"},
      {cpu, "cpu", cpu_time, Column::cpu, "cpu cpuactive cpuused usageactive"},
      {transactions, "tps", rate, Column::tps, "tps transactions txn txns"},
      {commits, "tps", rate, Column::tps, "commits commit committed"},
      {rollbacks, "tps", rate, Column::tps, "rollbacks rollback rolledback"},
      {queries, "tps", rate, Column::tps, "qps queries query questions"},
      {requests, "tps", rate, Column::tps, "rps requests request reqs req"},
      {packets, "tps", rate, Column::tps, "rxpck"},
      {iops, "iops", rate, Column::iops, "iops diskiops"},
      {latency, "disk_latency_ms", duration, Column::disk_latency_ms, "disklatency iolatency await"},
  });
}

struct Meaning {
  Part part{};
  Quantity quantity{};
  bool is_given = false;  // by --csv.column
  double per_second = 1;  // what makes a rate of it, if the name says "per minute"
};

// By the user's own names, or else by the usual ones.
std::optional<Meaning> meaning_of(std::string_view name, const CsvOptions& options);

// What --csv.column says of this name.
std::optional<Column> column_given(std::string_view name, const CsvOptions& options);

// Whether the name is one of these words, but for its letter case and whatever is no letter or digit.
bool is_called(std::string_view name, std::string_view words);

// A host's column, and any other whose values are sure to tell series apart, such as the database or the device.
bool is_host_column(std::string_view name, const CsvOptions& options);
bool is_label_column(std::string_view name);

}  // namespace evidence
