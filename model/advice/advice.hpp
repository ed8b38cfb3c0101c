#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "model/estimate.hpp"
#include "model/forecast/saving.hpp"
#include "model/forecast/usual_reboots.hpp"

namespace model {

struct Snapshot;

enum class Topic {
  open_flaws,
  unknown_flaws,
  boot_flags_may_expose,
  pti_without_pcid,
  legacy_ibrs,
  missing_microcode,
  smt_off,
  smt_exposed,
  syscall_heavy_service,
  slow_clock_source,
  many_connections,
  small_commits,
  tiny_reads,
};
constexpr auto names_of(Topic /*tag*/) {
  using enum Topic;
  return std::to_array<base::Named<Topic>>({{open_flaws, "open_flaws"},
                                            {unknown_flaws, "unknown_flaws"},
                                            {boot_flags_may_expose, "boot_flags_may_expose"},
                                            {pti_without_pcid, "pti_without_pcid"},
                                            {legacy_ibrs, "legacy_ibrs"},
                                            {missing_microcode, "missing_microcode"},
                                            {smt_off, "smt_off"},
                                            {smt_exposed, "smt_exposed"},
                                            {syscall_heavy_service, "syscall_heavy_service"},
                                            {slow_clock_source, "slow_clock_source"},
                                            {many_connections, "many_connections"},
                                            {small_commits, "small_commits"},
                                            {tiny_reads, "tiny_reads"}});
}

// What could be done about it. None of these turns a protection off.
enum class Remedy {
  none,
  look_for_protection,
  ask_the_hypervisor,
  ask_the_vendor,
  weigh_defaults,
  weigh_defaults_before_guests,
  expose_pcid,
  remove_boot_flag,
  newer_cpu,
  expose_eibrs,
  boot_with_flags,
  no_flag_as_safe,
  update_microcode,
  update_host_microcode,
  turn_smt_off,
  weigh_smt_off,
  ask_for_whole_cores,
  fewer_calls,
  find_who_chose_clock,
  ask_for_guest_clock,
  find_why_clock_was_dropped,
  pool_connections,
  group_commits,
  cache_reads,
};

// Something that a database's clients do often, and how little each one achieves.
struct ClientPattern {
  double per_second = 0;
  double size = 0;  // transactions for a connection, rows for a commit or a read
};

// A program that loses much of its own CPU time to the mitigations on its system calls.
struct Payer {
  std::string service;  // empty for the command that was measured
  std::string source;   // if it is a server whose work is counted
  double calls_per_cpu_second = 0;
  Estimate cost;  // on entering and leaving, and in the kernel's code for those calls
  Saving saving;  // if it did the same work with half the calls
};

struct Advice {
  Topic topic{};
  Remedy remedy = Remedy::none;
  std::vector<std::string> subjects;  // the flaws, the service or source, or the slow clock source and any fast one
  std::optional<Estimate> cost;       // the share of busy CPU time at stake
  std::vector<Payer> payers;          // servers first, and then the dearest
  std::optional<ClientPattern> pattern;
  std::optional<Saving> saving;  // that the remedy is forecast to bring, to the server if it is about one
  std::string boot_flags;        // that the remedy is to boot with
  std::optional<PresentExposure> exposure;
};

// At most one for each topic, with the most pressing first.
std::vector<Advice> advise(const Snapshot& snapshot);

}  // namespace model
