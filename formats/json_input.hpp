#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

#include "base/errors.hpp"

// Reading JSON that came from outside. Everything here throws base::ParseError, and never quotes the text: the wrong
// file may hold a password.

namespace formats {

// An object that kept its order would search all its keys for each new one.
using JsonInput = nlohmann::json;

JsonInput parse_json(std::string_view text);

// Whatever goes wrong in `read` is the user's to mend, and its error names the file.
template <typename Read>
auto naming_file(const std::filesystem::path& path, const Read& read) {
  try {
    return read();
  } catch (const std::system_error& error) {
    throw base::ParseError{error.what()};
  } catch (const base::ParseError& error) {
    throw base::ParseError{path.string() + ": " + error.what()};
  }
}

// A field that is missing or null is nothing. One of another type is an error.
template <typename Value>
std::optional<Value> field(const JsonInput& object, const std::string& name) {
  if (!object.is_object()) throw base::ParseError{"expected an object around \"" + name + "\""};
  if (!object.contains(name) || object.at(name).is_null()) return std::nullopt;
  try {
    return object.at(name).get<Value>();
  } catch (const JsonInput::type_error&) {
    throw base::ParseError{fmt::format("\"{}\" cannot be a {}", name, object.at(name).type_name())};
  }
}

template <typename Value>
Value required(const std::optional<Value>& value, std::string_view name) {
  if (!value) throw base::ParseError{fmt::format("\"{}\" is missing", name)};
  return *value;
}

// A whole number from 0 to 65535.
std::optional<int> number_field(const JsonInput& object, const std::string& name);

const JsonInput& list_field(const JsonInput& object, const std::string& name);

// Checks the field that names one of our formats and holds its version, which may be older than `version`.
void require_format(const JsonInput& document, const std::string& name, int version, std::string_view written_by);

}  // namespace formats
