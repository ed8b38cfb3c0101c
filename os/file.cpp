#include "os/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include "base/errors.hpp"
#include "os/descriptor.hpp"
#include "os/file_copies.hpp"

namespace os {
namespace {

[[noreturn]] void cannot_read(const std::filesystem::path& path, int error) {
  throw std::system_error{error, std::generic_category(), "cannot read " + path.string()};
}

// Without O_NONBLOCK, a pipe in a file's place would hang the scrape.
Descriptor open_to_read(const std::filesystem::path& path) {
  return Descriptor{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
}

std::string read_up_to(const Descriptor& file, const std::filesystem::path& path, std::size_t size) {
  if (file.get() < 0) cannot_read(path, errno);
  std::string text;
  std::array<char, 8192> buffer;  // not cleared, as most files fill only a few bytes of it
  while (text.size() < size) {
    const auto count = ::read(file.get(), buffer.data(), std::min(buffer.size(), size - text.size()));
    if (count == 0) break;
    if (count > 0) {
      text.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      cannot_read(path, errno);
    }
  }
  return text;
}

// Nothing if there is no such file.
std::optional<std::string> start_of_file(const std::filesystem::path& path, std::size_t size) {
  if (const auto* texts = FileCopies::for_use(FileCopies::Use::stand_in)) {
    const auto found = texts->find(path.string());
    return found == texts->end() ? std::nullopt : std::optional{found->second.substr(0, size)};
  }
  const auto file = open_to_read(path);
  if (file.get() < 0 && errno == ENOENT) return std::nullopt;
  auto text = read_up_to(file, path, size);
  if (auto* texts = FileCopies::for_use(FileCopies::Use::take)) (*texts)[path.string()] = text;
  return text;
}

std::string within_limit(std::string text, const std::filesystem::path& path, std::size_t limit) {
  if (text.size() > limit)
    throw base::ParseError{path.string() + " is larger than " + std::to_string(limit) + " bytes"};
  return text;
}

std::vector<std::string> entries_among(const FileTexts& texts, const std::filesystem::path& folder) {
  const auto start = (folder / "").string();
  std::vector<std::string> names;
  for (auto file = texts.upper_bound(start); file != texts.end() && file->first.starts_with(start); ++file) {
    if (file->first.find('/', start.size()) == std::string::npos) names.push_back(file->first.substr(start.size()));
  }
  return names;
}

// It stops at one more than `limit`.
std::vector<std::string> entries_on_disk(const std::filesystem::path& path, std::size_t limit) {
  // std::filesystem would make a path of each entry, which takes several times as long as the listing.
  const std::unique_ptr<DIR, int (*)(DIR*)> folder{::opendir(path.c_str()), &::closedir};
  if (!folder) cannot_read(path, errno);
  std::vector<std::string> names;
  while (names.size() <= limit) {
    errno = 0;
    const dirent* const entry = ::readdir(folder.get());  // NOLINT(concurrency-mt-unsafe): the stream is not shared
    if (entry == nullptr && errno != 0) cannot_read(path, errno);
    if (entry == nullptr) break;
    const std::string_view name = std::data(entry->d_name);
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  return within_limit(read_file_start(path, limit + 1), path, limit);
}

std::string read_users_file(const std::filesystem::path& path, std::size_t limit) {
  const Descriptor file{path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  return within_limit(read_up_to(file, path, limit + 1), path, limit);
}

std::optional<std::string> read_optional_file(const std::filesystem::path& path) {
  auto text = start_of_file(path, small_file_limit + 1);
  if (!text) return std::nullopt;
  return within_limit(std::move(*text), path, small_file_limit);
}

std::string read_file_start(const std::filesystem::path& path, std::size_t size) {
  auto text = start_of_file(path, size);
  if (!text) cannot_read(path, ENOENT);
  return std::move(*text);
}

std::optional<std::uint64_t> inode_of(const std::filesystem::path& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? std::optional{status.st_ino} : std::nullopt;
}

bool path_exists(const std::filesystem::path& path) {
  const auto* texts = FileCopies::for_use(FileCopies::Use::stand_in);
  return texts != nullptr ? texts->contains(path.string()) || has_entries(path) : std::filesystem::exists(path);
}

bool has_entries(const std::filesystem::path& folder) {
  if (const auto* texts = FileCopies::for_use(FileCopies::Use::stand_in)) return !entries_among(*texts, folder).empty();
  std::error_code error;
  const std::filesystem::directory_iterator first{folder, error};
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    cannot_read(folder, error.value());
  return first != std::filesystem::directory_iterator{};
}

std::vector<std::string> list_folder(const std::filesystem::path& path, std::size_t limit) {
  const auto* stand_ins = FileCopies::for_use(FileCopies::Use::stand_in);
  auto names = stand_ins != nullptr ? entries_among(*stand_ins, path) : entries_on_disk(path, limit);
  if (names.size() > limit)
    throw base::ParseError{path.string() + " has more than " + std::to_string(limit) + " entries"};
  std::ranges::sort(names);
  if (auto* texts = FileCopies::for_use(FileCopies::Use::take)) {
    for (const auto& name : names) texts->try_emplace((path / name).string());
  }
  return names;
}

}  // namespace os
