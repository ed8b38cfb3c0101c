#pragma once

#include "os/descriptor.hpp"
#include "os/file.hpp"

namespace os {

// A file that is read again and again. On procfs or sysfs it is kept open, as opening costs more than reading. Anywhere
// else it could be replaced, and is opened each time. Errors are as for the functions in file.hpp.
class KernelFile {
 public:
  explicit KernelFile(std::filesystem::path path) : path_{std::move(path)} {}
  KernelFile(const KernelFile& other) : path_{other.path_} {}
  KernelFile& operator=(const KernelFile&) = delete;
  ~KernelFile() = default;

  std::string read(std::size_t limit = small_file_limit);
  std::optional<std::string> read_optional();
  std::string read_start(std::size_t size);
  // The next read opens it anew.
  void close() { kept_ = Descriptor{}; }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  // Nothing wherever the plain way must be taken, which then also names any error.
  std::optional<std::string> read_kept(std::size_t size);

  std::filesystem::path path_;
  Descriptor kept_;
  bool comes_in_one_piece_ = false;
};

}  // namespace os
