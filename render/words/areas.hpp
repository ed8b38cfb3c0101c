#pragma once

#include <string>
#include <string_view>

#include "model/kernel_time/kernel_profile.hpp"

// The parts of the kernel, in an operator's words.

namespace render {

// "the firewall". It takes a mechanism's name too, and any other text.
std::string area_words(std::string_view area);

// A sentence on where such a cost usually comes from. It is empty where we have nothing to suggest.
std::string_view area_hint(std::string_view area);

// "redis-server's sendto", "nginx's page faults"
std::string site_words(const model::Site& site);

// What an entry is, unless it is a system call.
std::string_view entry_meaning(std::string_view entry);

}  // namespace render
