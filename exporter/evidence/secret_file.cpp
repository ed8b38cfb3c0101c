#include "exporter/evidence/secret_file.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "os/file.hpp"

namespace exporter {

std::string secret_in(const std::filesystem::path& path) {
  const auto text = os::read_users_file(path, os::small_file_limit);
  const auto secret = base::trim(base::without_byte_order_mark(text), "\r\n");
  if (base::trim(secret).empty()) throw base::ParseError{path.string() + " must hold one line, and is blank"};
  if (secret.find_first_of("\r\n") != std::string_view::npos) {
    throw base::ParseError{path.string() + " must hold one line"};
  }
  return std::string{secret};
}

}  // namespace exporter
