#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace probes {

struct CoreType {
  int rank = 0;      // higher is faster
  std::string name;  // empty where all cores are alike

  auto operator<=>(const CoreType&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct Core {
  int cpu = 0;
  CoreType type;
};

// The kernel's list syntax: "0-3,8".
std::set<int> parse_cpu_list(std::string_view list);

// The isolated and nohz_full CPUs, whether or not they are online.
std::set<int> reserved_cpus(const std::filesystem::path& sysfs);

// Those of `allowed` that a probe may disturb: neither isolated nor nohz_full. In order of number.
std::vector<Core> cores_to_visit(const std::filesystem::path& sysfs, const std::set<int>& allowed);

}  // namespace probes
