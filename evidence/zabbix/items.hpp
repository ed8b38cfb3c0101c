#pragma once

#include "evidence/series/part.hpp"
#include "evidence/zabbix/api.hpp"

// What a host's items mean, by their keys in Zabbix's stock templates and in ours. What is wrong with the host is a
// base::ParseError.

namespace evidence {

struct ZabbixItems {
  struct Measure {
    ZabbixItem item;
    Part part{};
  };
  using Set = std::vector<Measure>;  // items that are read together

  struct LevelItem {
    ZabbixItem item;
    const char* fact = nullptr;  // that its value is, or none for uname's line
  };

  std::vector<Set> cpu;   // the best first
  std::vector<Set> load;  // the same
  bool is_load_given = false;
  Set disks;
  std::vector<LevelItem> levels;
  std::optional<ZabbixItem> boot_time;
};

// `load` are the user's keys or names for it.
ZabbixItems items_of(ZabbixApi& api, const ZabbixHost& host, const std::set<std::string>& load);

// system.cpu.util[,"idle"] is the name system.cpu.util, with an empty parameter and idle.
struct ItemKey {
  explicit ItemKey(std::string_view key);

  // Empty if there are fewer.
  [[nodiscard]] std::string operator[](std::size_t index) const {
    return index < parameters.size() ? parameters[index] : "";
  }

  std::string name;
  std::vector<std::string> parameters;
};

// Nothing for a value that no item of CPU time, work or time can have.
std::optional<double> number_in(const std::string& text);

}  // namespace evidence
