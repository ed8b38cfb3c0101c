#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace evidence {

struct ZabbixOptions {
  std::optional<std::string> url;
  std::string user_agent;
  std::optional<std::filesystem::path> token_file;
  std::optional<std::filesystem::path> ca_file;
  std::string host;              // of a report
  std::set<std::string> groups;  // of a rollout's hosts
  std::set<std::string> load;    // items' keys or names
  std::optional<std::string> group_tag;
};

}  // namespace evidence
