#include "model/rollout/releases.hpp"

#include <array>
#include <cstring>

#include "base/text.hpp"

namespace model::gate {
namespace {

// A line keeps its first two numbers and its words. Returns nothing for a name that is no version.
std::optional<std::string> line_of(const std::string& release) {
  const auto numbers = base::split(release, ".-+_");
  if (numbers.size() < 3 || !base::to_number<int>(numbers[0]) || !base::to_number<int>(numbers[1])) return std::nullopt;
  return base::join(std::array{numbers[0], numbers[1]}, ".") + base::join(base::split(release, "0123456789.-+_"), " ");
}

}  // namespace

bool is_earlier_in_line(const std::string& release, const std::string& other) {
  const auto line = line_of(release);
  return line && line == line_of(other) && ::strverscmp(release.c_str(), other.c_str()) < 0;
}

}  // namespace model::gate
