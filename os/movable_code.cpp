#include "os/movable_code.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

#include <cstring>
#include <stdexcept>

#include "os/checked.hpp"
#include "os/descriptor.hpp"
#include "os/mapping.hpp"

// NOLINTBEGIN(performance-no-int-to-ptr): Addresses are what this file works with.
namespace os {
namespace {

off_t offset_in_program_file(std::uintptr_t address) {
  struct Loaded {
    std::uintptr_t base = 0;
    std::span<const ElfW(Phdr)> segments;
  } program;
  const auto take_first = [](dl_phdr_info* found, std::size_t /*size*/, void* first) {
    *static_cast<Loaded*>(first) = {found->dlpi_addr, {found->dlpi_phdr, found->dlpi_phnum}};
    return 1;
  };
  ::dl_iterate_phdr(take_first, &program);
  for (const auto& segment : program.segments) {
    const auto within = address - program.base - segment.p_vaddr;
    if (segment.p_type == PT_LOAD && within < segment.p_filesz) return static_cast<off_t>(segment.p_offset + within);
  }
  throw std::invalid_argument{"the code is not the program's own"};
}

std::span<char> map_again(std::uintptr_t first, std::uintptr_t end) {
  const auto offset = offset_in_program_file(first);
  const Descriptor file{checked(::open("/proc/self/exe", O_RDONLY | O_CLOEXEC), "cannot open the program's file")};
  // Under a loader that was started by hand, the file is the loader's.
  std::string stored(end - first, '\0');
  checked(::pread(file.get(), stored.data(), stored.size(), offset), "cannot read the program's file");
  if (std::memcmp(stored.data(), reinterpret_cast<const void*>(first), stored.size()) != 0)
    throw std::runtime_error{"/proc/self/exe is not this program"};

  const auto before = first % page_size();
  const auto size = before + stored.size();
  void* const start =
      ::mmap(nullptr, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, file.get(), offset - static_cast<off_t>(before));
  checked(start == MAP_FAILED ? -1 : 0, "cannot map the program's file");
  return {static_cast<char*>(start), size};
}

}  // namespace

MovableCode::MovableCode(std::uintptr_t first, std::uintptr_t end)
    : original_{first - first % page_size()}, pages_{map_again(first, end)} {}

MovableCode::~MovableCode() { ::munmap(pages_.data(), pages_.size()); }

void MovableCode::move() {
  // This is below where Linux puts programs and stacks on x86-64. It is only a hint, so nothing is mapped over.
  constexpr std::uintptr_t lowest = std::uintptr_t{1} << 45U;
  const auto hint = (lowest + random_() % lowest) / page_size() * page_size();
  const auto size = pages_.size();
  void* const place = ::mmap(reinterpret_cast<void*>(hint), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (place == MAP_FAILED) return;
  if (::mremap(pages_.data(), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED) {
    ::munmap(place, size);
    return;
  }
  pages_ = {static_cast<char*>(place), size};
}

std::uintptr_t MovableCode::place_of(std::uintptr_t original) const {
  return reinterpret_cast<std::uintptr_t>(pages_.data()) + (original - original_);
}

}  // namespace os
// NOLINTEND(performance-no-int-to-ptr)
