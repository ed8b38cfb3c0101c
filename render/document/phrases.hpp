#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace render {

struct Phrase {
  std::string_view text;
  bool is_command = false;  // its text has the backticks
};

// Our sentences put a command or a flag in backticks, as in "Run `mitigation_exporter rollout`."
// Other backticks are ordinary text, since a name from outside may have them.
std::vector<Phrase> phrases_in(std::string_view sentences);

// For JSON, which has no way to set a command apart.
std::string without_backticks(std::string_view sentences);

}  // namespace render
