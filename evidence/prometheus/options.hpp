#pragma once

#include <vector>

#include "evidence/server.hpp"

namespace evidence {

struct PrometheusOptions : ServerOptions {
  std::string selector;  // as parse_selector gives them
  std::optional<std::string> postgres_selector;
  std::optional<std::string> load;
  std::optional<std::string> username;
  std::optional<std::filesystem::path> password_file;
  std::vector<std::string> headers;  // as parse_header gives them
  std::optional<std::filesystem::path> header_file;
};

}  // namespace evidence
