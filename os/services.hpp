#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace os {

// The systemd service, the container or the guest that a process's `cgroup` file names. What systemd makes up for one
// connection or one run is left out, as it would make a series for each, and may hold a client's address.
std::optional<std::string> service_in_cgroups(std::string_view cgroups);

}  // namespace os
