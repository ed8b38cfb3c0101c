#include "evidence/secret_file.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/file.hpp"

namespace evidence {

std::string secret_in(const std::filesystem::path& path) {
  // What leads to no folder may be the secret itself, and so is not repeated.
  std::error_code error;
  if (!std::filesystem::exists(path, error) && !std::filesystem::is_directory(path.parent_path(), error))
    throw base::ParseError{"the file with the token or password does not exist. Give its path, and not what it holds"};
  const auto text = os::read_users_file(path, os::small_file_limit);
  const auto secret = base::trim(base::without_byte_order_mark(text), "\r\n");
  if (base::trim(secret).empty()) throw base::ParseError{path.string() + " must hold one line, and is blank"};
  if (secret.find_first_of("\r\n") != std::string_view::npos) {
    throw base::ParseError{path.string() + " must hold one line"};
  }
  return std::string{secret};
}

}  // namespace evidence
