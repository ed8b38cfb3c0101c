// The files of /proc and /sys.

#include "collectors/kernel.hpp"

#include "base/utf8.hpp"
#include "collectors/cpu.hpp"
#include "collectors/cpuinfo.hpp"
#include "collectors/disk.hpp"
#include "collectors/servers/server_cpu.hpp"
#include "collectors/vmstat.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "os/processes.hpp"
#include "os/scheduling.hpp"
#include "probes/cores.hpp"
#include "support/host.hpp"
#include "support/scratch.hpp"

namespace fuzz {
namespace {

// For the parsers that read their own file: each of those files is the input.
struct MirrorHost : Scratch {
  MirrorHost() {
    for (const auto* name : {"1/status", "1/cgroup", "1/stat", "1/task/1/children", "net/tcp", "cpu.stat", "cpuinfo",
                             "cmdline", "sys/kernel/osrelease", "sys/kernel/version", "devices/system/cpu/smt/control",
                             "devices/system/cpu/smt/active", "devices/system/cpu/cpu0/cpu_capacity",
                             "devices/system/clocksource/clocksource0/current_clocksource",
                             "devices/system/clocksource/clocksource0/available_clocksource"}) {
      std::filesystem::create_directories((path() / name).parent_path());
      std::filesystem::create_symlink(path() / "input", path() / name);
    }
  }
};

void clean_text(std::string_view input) {
  const auto label = base::to_label(input);
  require(is_utf8(label) && base::to_label(label) == label, "a label is UTF-8, and is clean after one pass");
  const auto printable = base::to_printable(input);
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  require(is_utf8(printable) && std::ranges::none_of(printable, is_control), "printable text has no controls");
}

void read_cpus(std::string_view input, const MirrorHost& host) {
  accepts([&] {
    const auto cpus = probes::parse_cpu_list(input);
    require(cpus.empty() || (*cpus.begin() >= 0 && *cpus.rbegin() < os::most_cpus), "a CPU's number is one of Linux's");
  });
  require(probes::cores_to_visit(host.path(), {0}).size() == 1, "a capacity hides no core");
}

void read_processes(std::string_view input, const MirrorHost& host) {
  accepts([&] {
    const auto stat = os::parse_process_stat(input);
    require(stat.parent >= 0 && stat.user.count() >= 0 && stat.system.count() >= 0, "no field is negative");
  });
  const os::Processes processes{host.path()};
  std::ignore =
      std::tuple{processes.owner(1), processes.children(1, 1), processes.cgroup(1), processes.owners_of_port(80)};
  accepts([&] { std::ignore = processes.service(1); });
  accepts([&] { collectors::ServerCpuReader{{host.path(), host.path()}, {"app", "", host.path()}, ""}.read({}); });
}

// False if the input is none of the host's tables, and no status that we know.
bool read_host(model::Readings& readings, std::string_view input, const MirrorHost& host) {
  const collectors::Options options{host.path(), host.path()};
  accepts([&] { collectors::cpuinfo(options)(readings); });
  accepts([&] { collectors::kernel(options)(readings); });
  const auto status = base::to_printable(input);
  for (const auto* file : {"meltdown", "spectre_v2", "spec_store_bypass", "retbleed", "mds", "l1tf", "next_flaw"}) {
    (*readings.vulnerabilities)[file] = model::parse_status(file, status);
  }
  const std::array is_known{readings.vulnerabilities->at("mds").state != model::State::unknown,
                            accepts([&] { collectors::parse_cpuinfo(input); }),
                            accepts([&] { readings.cpu->ticks = collectors::parse_stat(input).times.ticks; }),
                            accepts([&] { readings.events = collectors::parse_page_faults(input); }),
                            accepts([&] { readings.disks = collectors::parse_diskstats(input); })};
  return std::ranges::count(is_known, true) > 0;
}

}  // namespace

void kernel(std::string_view input) {
  static const MirrorHost host;
  host.write("input", input);
  clean_text(input);
  read_cpus(input, host);
  read_processes(input, host);

  static const auto before = PretendHost{}.readings_after(0);
  auto after = before;
  if (read_host(after, input, host)) publish(before, after, input);
}

}  // namespace fuzz
