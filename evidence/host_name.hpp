#pragma once

#include <string_view>

namespace evidence {

// "db1:9100" and "db1:9187" are two exporters on one host.
inline std::string_view without_port(std::string_view instance) {
  const auto colon = instance.find_last_not_of("0123456789");
  const bool has_port = colon != std::string_view::npos && instance[colon] == ':' &&
                        (instance.find(':') == colon || instance.starts_with('['));
  return has_port ? instance.substr(0, colon) : instance;
}

}  // namespace evidence
