#pragma once

#include <set>

#include "evidence/server.hpp"

namespace evidence {

struct ZabbixOptions : ServerOptions {
  std::string host;              // of a report
  std::set<std::string> groups;  // of a rollout's hosts
  std::set<std::string> load;    // items' keys or names
};

}  // namespace evidence
