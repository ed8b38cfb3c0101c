#pragma once

#include <string>
#include <string_view>

#include "base/names.hpp"

namespace model {

// A part of the kernel, as an operator would name it.
enum class Area {
  network,
  files,
  disks,
  memory,
  scheduler,
  clock,
  system_calls,
  other,
  firewall,
  traffic_control,
  packet_capture,
  ipsec,
  audit,
  seccomp,
  security,
  file_watching,
  tracing,
  bpf,
  module,
  no_symbol,
  pti,
  verw,
  retpoline,
  return_thunk,
  call_depth_tracking,
  bhi_loop,
  ibpb_entry,
  copying,
  interrupts_off,
  guests,
};

enum class AreaRole {
  core,        // It does a call's own work.
  hook,        // It is added to a call's work, and pays for the functions that it calls.
  extension,   // It is added to a call's work, but may wrap that work, so it pays only for itself.
  mitigation,  // Its name is that of the mechanism.
  follows_load,
};

struct AreaRow {
  Area value;
  std::string_view name;
  AreaRole role;
  bool runs_per_packet = false;
};

constexpr auto names_of(Area /*tag*/) {
  using enum Area;
  using enum AreaRole;
  return std::to_array<AreaRow>({{network, "network", core},
                                 {files, "files", core},
                                 {disks, "disks", core},
                                 {memory, "memory", core},
                                 {scheduler, "scheduler", core},
                                 {clock, "clock", core},
                                 {system_calls, "system_calls", core},
                                 {other, "other", core},
                                 {firewall, "firewall", hook, true},
                                 {traffic_control, "traffic_control", hook, true},
                                 {packet_capture, "packet_capture", hook, true},
                                 {ipsec, "ipsec", hook, true},
                                 {audit, "audit", hook},
                                 {seccomp, "seccomp", hook},
                                 {security, "security", hook},
                                 {file_watching, "file_watching", hook},
                                 {tracing, "tracing", hook},
                                 {bpf, "bpf", hook},
                                 {module, "module", extension},
                                 {no_symbol, "no_symbol", extension},
                                 {pti, "pti", mitigation},
                                 {verw, "verw", mitigation},
                                 {retpoline, "retpoline", mitigation},
                                 {return_thunk, "return_thunk", mitigation},
                                 {call_depth_tracking, "call_depth_tracking", mitigation},
                                 {bhi_loop, "bhi_loop", mitigation},
                                 {ibpb_entry, "ibpb_entry", mitigation},
                                 {copying, "copying", follows_load},
                                 {interrupts_off, "interrupts_off", follows_load},
                                 {guests, "guests", follows_load}});
}

constexpr AreaRole role_of(Area area) { return base::row_of(area).role; }

// These stand where a function's name would. They are stored, so their spelling must not change.
namespace pseudo_function {
inline constexpr std::string_view entering = "[entering]";
inline constexpr std::string_view leaving = "[leaving]";
inline constexpr std::string_view no_symbol = "[no symbol]";
}  // namespace pseudo_function

// The name under which an area's smallest functions are counted together, as in "[network]".
std::string rest_of(Area area);
bool is_rest_of_an_area(std::string_view function);

// A module's function is written as in "nft_do_chain [nf_tables]".
struct FunctionName {
  explicit FunctionName(std::string_view function);

  std::string_view symbol;
  std::string_view module;
};

Area area_of(std::string_view function);

// Small routines that all areas call, such as locks and memset. Their time tells more about their caller.
bool is_shared_routine(std::string_view function);

}  // namespace model
