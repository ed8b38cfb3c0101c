#include "os/new_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "os/checked.hpp"
#include "os/descriptor.hpp"

namespace os {

bool create_file(const std::filesystem::path& path, std::string_view text) {
  const auto failure = "cannot write " + path.string();
  const int opened = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (opened < 0 && errno == EEXIST) return false;
  const Descriptor file{checked(opened, failure)};
  try {
    while (!text.empty())
      text.remove_prefix(static_cast<std::size_t>(checked(::write(file.get(), text.data(), text.size()), failure)));
    checked(::fsync(file.get()), failure);
  } catch (const std::system_error&) {
    ::unlink(path.c_str());
    throw;
  }
  return true;
}

}  // namespace os
