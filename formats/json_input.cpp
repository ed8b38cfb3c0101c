#include "formats/json_input.hpp"

#include <limits>
#include <tuple>

#include "base/text.hpp"

namespace formats {
namespace {

constexpr int deepest_nesting = 16;
constexpr std::size_t most_tokens = 8'000'000;

}  // namespace

std::optional<int> number_field(const JsonInput& object, const std::string& name) {
  const auto number = field<double>(object, name);
  if (!number) return std::nullopt;
  if (*number < 0 || *number > std::numeric_limits<std::uint16_t>::max() || std::trunc(*number) != *number) {
    throw base::ParseError{fmt::format("\"{}\" must be a whole number from 0 to 65535", name)};
  }
  return static_cast<int>(*number);
}

JsonInput parse_json(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw base::ParseError{"it is UTF-16; save it as UTF-8"};
  if (base::trim(text).empty()) throw base::ParseError{"it is empty"};
  // With a callback, the parser searches a list again for each object in it. So this pass keeps nothing.
  std::size_t tokens = 0;
  const auto check_limits = [&tokens](int depth, JsonInput::parse_event_t /*event*/, JsonInput& /*value*/) {
    if (depth > deepest_nesting) throw base::ParseError{"it is nested more than 16 deep"};
    if (++tokens > most_tokens) throw base::ParseError{"it has more than 8 million lists, objects and keys"};
    return false;
  };
  try {
    std::ignore = JsonInput::parse(text, check_limits, true, true);
    return JsonInput::parse(text, nullptr, true, true);
  } catch (const JsonInput::parse_error& error) {
    const auto before = text.substr(0, error.byte - 1);
    throw base::ParseError{fmt::format("line {} is not valid JSON", 1 + std::ranges::count(before, '\n'))};
  } catch (const JsonInput::out_of_range&) {
    throw base::ParseError{"a number in it is too large"};
  }
}

const JsonInput& list_field(const JsonInput& object, const std::string& name) {
  if (object.contains(name) && object.at(name).is_array()) return object.at(name);
  throw base::ParseError{fmt::format("\"{}\" must be a list", name)};
}

void require_format(const JsonInput& document, const std::string& name, int version, std::string_view written_by) {
  if (!document.contains(name)) throw base::ParseError{fmt::format("it was not written by `{}`", written_by)};
  if (const int found = required(number_field(document, name), name); found == 0 || found > version) {
    throw base::ParseError{"its format is from a newer version of the exporter"};
  }
}

}  // namespace formats
