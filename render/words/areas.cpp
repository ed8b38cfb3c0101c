#include "render/words/areas.hpp"

#include <fmt/format.h>

#include "model/kernel_time/call_chain.hpp"
#include "model/kernel_time/causes.hpp"
#include "model/overhead/profile.hpp"

namespace render {
namespace {

struct AreaText {
  std::string_view words;
  std::string_view hint;
};

const AreaText* text_of_area(std::string_view name) {
  using enum model::Area;
  static const std::map<model::Area, AreaText> texts{
      {network, {"network code", "Look for new routes, policy rules, tunnels or network settings."}},
      {files, {"file code", "Look for new mount options, or another file system."}},
      {disks, {"disk code", "Look for another I/O scheduler, encryption or RAID."}},
      {memory, {"memory management", "Look for init_on_free, init_on_alloc, slub_debug or new cgroup limits."}},
      {scheduler, {"the scheduler", "Look for new CPU limits, or deeper cgroups."}},
      {clock, {"reading the clock", "Look at the clock source, which `mitigation_exporter check` shows."}},
      {system_calls, {"entering and leaving system calls", ""}},
      {other, {"other kernel code", ""}},
      {firewall, {"the firewall", "Look for new rules or connection tracking (run nft list ruleset)."}},
      {traffic_control, {"traffic control", "Look for new queues and filters (run tc qdisc show)."}},
      {packet_capture, {"packet capture", "Look for a capture that was left running (run ss --packet --processes)."}},
      {ipsec, {"IPsec", "Look for new policies (run ip xfrm policy)."}},
      {audit, {"auditing", "Look for new rules (run auditctl -l)."}},
      {seccomp, {"a seccomp filter", "Look at the service's sandbox, or its container's profile."}},
      {security, {"security checks", "Look for a new SELinux, AppArmor or Landlock policy, or hardened copying."}},
      {file_watching, {"watching files", "Look for a virus scanner, or another agent that watches files."}},
      {tracing, {"tracing", "Look for a tracer or an agent (run bpftool perf list)."}},
      {bpf, {"a BPF program", "Look for its owner (run bpftool prog list)."}},
      {module, {"a kernel module", "Look for what loaded it (run lsmod)."}},
      {no_symbol, {"code with no symbol", "Look for a new module or BPF program."}},
      {copying, {"copying data", ""}},
      {interrupts_off, {"time in locks or with interrupts off", ""}},
      {guests, {"running guests", ""}}};
  const auto area = base::named<model::Area>(name);
  const auto found = area ? texts.find(*area) : texts.end();
  return found == texts.end() ? nullptr : &found->second;
}

}  // namespace

std::string area_words(std::string_view area) {
  if (area == model::unnamed_mitigations) return "other mitigation code";
  const auto* text = text_of_area(area);
  return text != nullptr ? std::string{text->words} : fmt::format("the {} mechanism", area);
}

std::string_view area_hint(std::string_view area) {
  const auto* text = text_of_area(area);
  return text != nullptr ? text->hint : "";
}

std::string_view entry_meaning(std::string_view entry) {
  static const std::map<std::string_view, std::string_view> meanings{
      {model::entry_name::boundary, "entering and leaving system calls"},
      {model::entry_name::page_fault, "page faults"},
      {model::entry_name::exception, "CPU exceptions"},
      {model::entry_name::interrupt, "interrupts"},
      {model::entry_name::kernel_thread, "the kernel's own threads"},
      {model::entry_name::unknown, "code whose callers are not known"},
      {model::entry_name::other, "all other entries"}};
  const auto found = meanings.find(entry);
  return found == meanings.end() ? "" : found->second;
}

std::string site_words(const model::Site& site) {
  const auto meaning = site.entry == model::entry_name::boundary ? "system calls" : entry_meaning(site.entry);
  const auto entry = meaning.empty() ? site.entry : std::string{meaning};
  // An interrupt breaks into whatever runs, so its service says nothing.
  const bool has_owner = site.service != model::other_services && site.entry != model::entry_name::interrupt &&
                         site.entry != model::entry_name::kernel_thread;
  return has_owner ? fmt::format("{}'s {}", site.service, entry) : entry;
}

}  // namespace render
