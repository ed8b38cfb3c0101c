#pragma once

#include <optional>

#include "base/time.hpp"

namespace render {

// How the command that `measure` ran fared.
struct Run {
  base::Seconds wall{};
  std::optional<base::Seconds> cpu;  // the command's, or the whole host's busy time
  int exit_status = 0;
  bool whole_host = false;
};

}  // namespace render
