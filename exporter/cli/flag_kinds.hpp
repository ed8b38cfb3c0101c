#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <optional>

#include "base/errors.hpp"

// The kinds of flag that every command is made of.

namespace exporter {

inline constexpr auto common_flags_note = "The flags in `mitigation_exporter --help` apply here too.";

struct Flag {
  std::string name;
  std::string value_name;
  std::string default_value;
  std::string help;
};

// The flag takes one value. With trigger_on_parse() it is repeatable, as CLI11 then hands over each value by itself.
inline CLI::Option* add_action(CLI::App& app, const Flag& flag, const std::function<void(const std::string&)>& action) {
  const auto store = [&app, name = flag.name, action](const std::string& text) {
    const auto& given = app.get_option(name)->results();
    if (std::ranges::adjacent_find(given, std::not_equal_to{}) != given.end())
      throw base::ParseError{name + " takes one value, and was given " + std::to_string(given.size())};
    try {
      action(text);
    } catch (const base::ParseError& error) {
      throw base::ParseError{name + ": " + error.what()};
    }
  };
  return app.add_option_function<std::string>(flag.name, store, flag.help)
      ->type_name(flag.value_name)
      ->default_str(flag.default_value)
      ->take_last();
}

// The default goes through the same parser as the user's value, so --help cannot show one that is not in force.
template <typename Value, typename Parser>
CLI::Option* add_value(CLI::App& app, const Flag& flag, Value& value, Parser parse) {
  value = parse(flag.default_value);
  return add_action(app, flag, [&value, parse](const std::string& text) { value = parse(text); });
}

inline CLI::Option* add_switch(CLI::App& app, const std::string& flag, const std::string& help,
                               const std::function<void(bool on)>& store) {
  const auto on_count = [store](std::int64_t count) { store(count > 0); };
  return app.add_flag_function("--" + flag + ",!--no-" + flag, on_count, help)->take_last()->disable_flag_override();
}

template <typename Value, typename Parser>
CLI::Option* add_optional(CLI::App& app, const Flag& flag, std::optional<Value>& value, Parser parse) {
  return add_action(app, flag, [&value, parse](const std::string& text) { value = parse(text); });
}

}  // namespace exporter
