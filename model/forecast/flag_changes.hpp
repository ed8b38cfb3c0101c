#pragma once

#include "model/forecast/boot_host.hpp"

namespace model {

// Given in place of a flag, this word drops each present flag whose setting has rules.
inline constexpr std::string_view default_flags = "defaults";

// The host's flags with the asked ones added, each in place of those for the same setting.
//
// Throws base::ParseError for a flag that is not known or not for this host, and base::Unavailable for one of which it
// is not known whether it is for this host.
std::vector<std::string> flags_after(const BootHost& host, const std::vector<std::string_view>& asked);

// Those of the flags that may take protection away, in ways for which there is no rule.
std::vector<std::string> flags_without_rules(const std::vector<std::string>& flags);

}  // namespace model
