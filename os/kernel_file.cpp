#include "os/kernel_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>

#include "os/descriptor_limit.hpp"
#include "os/file_copies.hpp"

namespace os {

std::string KernelFile::read(std::size_t limit) {
  auto text = read_kept(limit + 1);
  return text && text->size() <= limit ? std::move(*text) : read_file(path_, limit);
}

std::optional<std::string> KernelFile::read_optional() {
  auto text = read_kept(small_file_limit + 1);
  return text && text->size() <= small_file_limit ? text : read_optional_file(path_);
}

std::string KernelFile::read_start(std::size_t size) {
  auto text = read_kept(size);
  return text ? std::move(*text) : read_file_start(path_, size);
}

std::optional<std::string> KernelFile::read_kept(std::size_t size) {
  using enum FileCopies::Use;
  if (FileCopies::for_use(take) != nullptr || FileCopies::for_use(stand_in) != nullptr) return std::nullopt;
  if (kept_.get() < 0) {
    struct statfs mount {};
    if (::statfs(path_.c_str(), &mount) != 0) return std::nullopt;
    if (mount.f_type != PROC_SUPER_MAGIC && mount.f_type != SYSFS_MAGIC) return std::nullopt;
    comes_in_one_piece_ = mount.f_type == SYSFS_MAGIC;
    kept_ = Descriptor{::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (!may_stay_open(kept_.get())) {
      close();
      return std::nullopt;
    }
  }

  // A read at offset 0 has the kernel write the file afresh.
  std::string text;
  std::array<char, 8192> buffer;
  while (text.size() < size) {
    const auto wanted = std::min(buffer.size(), size - text.size());
    const auto count = ::pread(kept_.get(), buffer.data(), wanted, static_cast<off_t>(text.size()));
    if (count < 0) {
      close();
      return std::nullopt;
    }
    text.append(buffer.data(), static_cast<std::size_t>(count));
    if (count == 0 || (comes_in_one_piece_ && static_cast<std::size_t>(count) < wanted)) break;
  }
  return text;
}

}  // namespace os
