#pragma once

#include <optional>
#include <string>

#include "base/names.hpp"
#include "base/trouble.hpp"

namespace base {

enum class Health { up, failed, unavailable };
constexpr auto names_of(Health /*tag*/) {
  using enum Health;
  return std::to_array<Named<Health>>({{up, "up"}, {failed, "failed"}, {unavailable, "unavailable"}});
}

// How a collector or a probe fared.
struct Outcome {
  Health health = Health::up;
  std::string cause;
  Trouble trouble = Trouble::other;

  // Neither true nor false where the host has nothing to measure.
  [[nodiscard]] std::optional<bool> is_up() const {
    return health == Health::unavailable ? std::nullopt : std::optional{health == Health::up};
  }
};

}  // namespace base
