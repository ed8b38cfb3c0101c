#include "model/rollout/releases.hpp"

#include <cstring>

#include "base/text.hpp"

namespace model::gate {
namespace {

// Returns its first two numbers, or nothing for a name that is no version.
std::optional<std::pair<int, int>> series_of_release(const std::string& release) {
  const auto parts = base::split(release, ".-+_");
  const auto major = parts.size() < 3 ? std::nullopt : base::to_number<int>(parts[0]);
  const auto minor = parts.size() < 3 ? std::nullopt : base::to_number<int>(parts[1]);
  return major && minor ? std::optional{std::pair{*major, *minor}} : std::nullopt;
}

}  // namespace

bool is_earlier(const std::string& release, const std::string& other) {
  const auto series = series_of_release(release);
  return (series && series < series_of_release(other)) || is_earlier_in_line(release, other);
}

// A line keeps its series and its words.
bool is_earlier_in_line(const std::string& release, const std::string& other) {
  constexpr std::string_view not_words = "0123456789.-+_";
  const auto series = series_of_release(release);
  return series && series == series_of_release(other) &&
         base::split(release, not_words) == base::split(other, not_words) &&
         ::strverscmp(release.c_str(), other.c_str()) < 0;
}

}  // namespace model::gate
