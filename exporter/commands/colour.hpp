#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace exporter {

// Whether this descriptor is a terminal whose user has not refused colour.
inline bool wants_colour(int descriptor) {
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing changes the environment once there are threads
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  // NOLINTEND(concurrency-mt-unsafe)
  const bool is_dumb = terminal != nullptr && std::string_view{terminal} == "dumb";
  return ::isatty(descriptor) == 1 && (refusal == nullptr || *refusal == '\0') && !is_dumb;
}

}  // namespace exporter
