#include "probes/cores.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
#include "os/scheduling.hpp"

namespace probes {
namespace {

std::set<int> read_cpu_list(const std::filesystem::path& path) {
  try {
    return parse_cpu_list(os::read_optional_file(path).value_or(""));
  } catch (const base::ParseError&) {
    throw base::ParseError{path.string() + " is not a list of CPUs"};
  }
}

// Intel's hybrid CPUs have a performance-monitoring unit for each type.
std::map<int, CoreType> intel_types(const std::filesystem::path& sysfs) {
  const std::array<std::pair<std::string, CoreType>, 3> units{
      {{"cpu_core", {3, "performance"}}, {"cpu_atom", {2, "efficiency"}}, {"cpu_lowpower", {1, "low_power"}}}};
  std::map<int, CoreType> types;
  for (const auto& [unit, type] : units) {
    for (const int cpu : read_cpu_list(sysfs / "devices" / unit / "cpus")) types[cpu] = type;
  }
  return types;
}

// Elsewhere the scheduler's capacity tells them apart.
std::map<int, CoreType> capacity_types(const std::filesystem::path& sysfs, const std::set<int>& cpus) {
  std::map<int, CoreType> types;
  for (const int cpu : cpus) {
    const auto path = sysfs / "devices/system/cpu" / ("cpu" + std::to_string(cpu)) / "cpu_capacity";
    const auto capacity = base::to_number<int>(base::trim(os::read_optional_file(path).value_or("")));
    if (!capacity) return {};
    types[cpu] = {*capacity, "capacity_" + std::to_string(*capacity)};
  }
  const bool all_alike =
      std::ranges::all_of(types, [&](const auto& cpu) { return cpu.second == types.begin()->second; });
  if (all_alike) return {};
  return types;
}

}  // namespace

std::set<int> parse_cpu_list(std::string_view list) {
  std::set<int> cpus;
  if (base::trim(list) == "(null)") return cpus;  // nohz_full, where it was never set
  for (const auto range : base::split(list, ",")) {
    const auto [from, to] = base::cut(range, '-');
    const auto first = base::to_number<int>(from);
    const auto last = base::contains(range, "-") ? base::to_number<int>(to) : first;
    if (!first || !last || *first > *last || *last >= os::most_cpus) throw base::ParseError{"not a list of CPUs"};
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return cpus;
}

std::set<int> reserved_cpus(const std::filesystem::path& sysfs) {
  auto cpus = read_cpu_list(sysfs / "devices/system/cpu/isolated");
  cpus.merge(read_cpu_list(sysfs / "devices/system/cpu/nohz_full"));
  return cpus;
}

std::vector<Core> cores_to_visit(const std::filesystem::path& sysfs, const std::set<int>& allowed) {
  auto cpus = allowed;
  for (const int cpu : reserved_cpus(sysfs)) cpus.erase(cpu);
  auto types = intel_types(sysfs);
  if (types.empty()) types = capacity_types(sysfs, cpus);

  std::vector<Core> cores;
  cores.reserve(cpus.size());
  for (const int cpu : cpus) cores.push_back({cpu, types[cpu]});
  return cores;
}

}  // namespace probes
