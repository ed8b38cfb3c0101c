#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/trouble.hpp"

namespace collectors {

struct PostgresTarget {
  std::string connection_string;  // may hold the password
  bool is_default = false;        // nobody named a server, so there may well be none
};

inline bool is_postgres_uri(std::string_view text) {
  return text.starts_with("postgres://") || text.starts_with("postgresql://");
}

// Checks the user's connection string and adds our settings. An error quotes at most a setting's name, as a
// string that is malformed can have its password anywhere.
PostgresTarget postgres_target(const std::string& dsn, const std::map<std::string, std::string>& defaults = {});

// The password for each of the target's hosts, wherever libpq now finds it: in the string, the environment, a service
// file or a password file.
std::vector<std::string> passwords_of(const PostgresTarget& target);

// The role that libpq would log in as.
std::string role_of(const PostgresTarget& target);
std::string statement_that_creates_role(const PostgresTarget& target);

// libpq gives no error code for a failed connection, only words.
base::Trouble trouble_in_connecting(std::string_view message);
bool says_role_is_missing(std::string_view message);

// As Refused, if only a person can mend it. The remedy is added, unless the failure will pass by itself.
[[noreturn]] void throw_connection_failure(const std::string& message, const std::string& remedy = "");

}  // namespace collectors
