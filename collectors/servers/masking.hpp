#pragma once

#include <string>
#include <vector>

#include "collectors/servers/server.hpp"

namespace collectors {

// Connects, and masks the passwords in every error of the session, as a server or a proxy may quote the login.
Poll connect_masking(const std::vector<std::string>& passwords, const Connect& connect);

}  // namespace collectors
