#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace base {

// The kind of a failure. Whoever meets the failure names it, so that nobody has to guess it from the message.
enum class Trouble {
  other,
  connection_refused,
  permission_denied,
  missing_file,
  login_refused,
  unknown_account,
  timeout,
  name_lookup,
  tls,
};

struct Failure : std::runtime_error {
  explicit Failure(const std::string& cause, Trouble kind = Trouble::other)
      : std::runtime_error{cause}, trouble{kind} {}

  Trouble trouble;
};

inline Trouble trouble_in(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->trouble;
  const auto* of_system = dynamic_cast<const std::system_error*>(&error);
  if (of_system == nullptr) return Trouble::other;
  using enum std::errc;
  const auto code = of_system->code();
  if (code == connection_refused) return Trouble::connection_refused;
  if (code == permission_denied || code == operation_not_permitted) return Trouble::permission_denied;
  if (code == no_such_file_or_directory || code == not_a_directory) return Trouble::missing_file;
  return code == timed_out ? Trouble::timeout : Trouble::other;
}

}  // namespace base
