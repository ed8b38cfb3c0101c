#include <fmt/format.h>

#include "base/text.hpp"
#include "render/summary/rates_row.hpp"
#include "render/summary/sections.hpp"
#include "render/words/numbers.hpp"

namespace render {
namespace {

using model::CpuMode;
using model::Event;

constexpr double least_share_shown = 0.005;

void add_cpu_row(Section& section, const model::CpuLoad& cpu) {
  std::vector<std::string> parts;
  for (const auto& [mode, share] : cpu.shares) {
    const bool always_shown = mode == CpuMode::user || mode == CpuMode::system || mode == CpuMode::steal;
    if (always_shown || share >= least_share_shown)
      parts.push_back(fmt::format("{} {}", percent_text(share), base::name_of(mode)));
  }
  if (parts.empty()) return;
  const auto cpus = cpu.online_cpus.value_or(0);
  section.rows.push_back({cpus > 1 ? fmt::format("Time of {} CPUs", cpus) : "CPU time", base::join(parts, ", ")});
}

void add_disk_row(Section& section, const model::DiskFlow& disks) {
  if (!disks.operations.per_second) return;
  const auto latency = disks.latency_seconds();
  section.rows.push_back({"Disks", fmt::format("{} IOPS{}", count_text(*disks.operations.per_second),
                                               latency ? ", " + duration_text(*latency) + " each" : "")});
}

}  // namespace

Section load_section(const model::Snapshot& snapshot) {
  Section section{"Load"};
  if (snapshot.cpu) add_cpu_row(section, *snapshot.cpu);
  add_rates(section, "Events a second", snapshot.events,
            {{Event::context_switch, "context switches"},
             {Event::interrupt, "interrupts"},
             {Event::page_fault, "page faults"}});
  if (snapshot.disks) add_disk_row(section, snapshot.disks->both());
  return section;
}

}  // namespace render
