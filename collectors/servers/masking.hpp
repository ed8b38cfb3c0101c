#pragma once

#include <string>

#include "collectors/servers/server.hpp"

namespace collectors {

// Connects, and masks the password in every error of the session, as a server or a proxy may quote the login.
Poll connect_masking(const std::string& password, const Connect& connect);

}  // namespace collectors
