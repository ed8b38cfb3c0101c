#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace evidence {

struct PrometheusOptions {
  std::optional<std::string> url;
  std::string user_agent;
  std::string selector;  // as parse_selector gives them
  std::optional<std::string> postgres_selector;
  std::optional<std::string> load;
  std::optional<std::string> group_label;
  std::optional<std::string> username;
  std::optional<std::filesystem::path> password_file;
  std::optional<std::filesystem::path> token_file;
  std::optional<std::filesystem::path> ca_file;
  std::vector<std::string> headers;  // as parse_header gives them
  std::optional<std::filesystem::path> header_file;
};

}  // namespace evidence
