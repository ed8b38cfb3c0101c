#include "exporter/history/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/attempt.hpp"
#include "os/checked.hpp"
#include "os/environment.hpp"
#include "os/file.hpp"
#include "os/new_file.hpp"

namespace exporter {
namespace {

constexpr auto service_folder = "/var/lib/mitigation_exporter";

std::optional<std::filesystem::path> folder_in(const char* variable) {
  const auto folder = os::environment_variable(variable);
  return folder.starts_with('/') ? std::optional<std::filesystem::path>{folder} : std::nullopt;
}

std::optional<std::filesystem::path> users_state_folder() {
  if (const auto state = folder_in("XDG_STATE_HOME")) return *state / "mitigation_exporter";
  if (const auto home = folder_in("HOME")) return *home / ".local/state/mitigation_exporter";
  return std::nullopt;
}

void give_to_owner_of(const std::filesystem::path& folder, const std::string& file) {
  struct stat owner {};
  if (::geteuid() != 0 || ::stat(folder.c_str(), &owner) != 0) return;
  if (::lchown(file.c_str(), owner.st_uid, owner.st_gid) != 0 && errno != ENOENT)
    os::checked(-1, "cannot hand over " + file);
}

std::string bytes_of(const std::filesystem::path& file) {
  return os::read_file(file, std::filesystem::file_size(file));
}

}  // namespace

std::filesystem::path folder_to_record_in(const std::optional<std::filesystem::path>& chosen) {
  const auto folder = chosen ? chosen : users_state_folder();
  if (!folder) throw std::runtime_error{"HOME is not set, so the history needs --storage.path"};
  return *folder;
}

std::filesystem::path folder_to_look_in(const std::optional<std::filesystem::path>& chosen) {
  std::error_code unreadable;
  const auto own = users_state_folder();
  const bool has_own =
      chosen || folder_in("XDG_STATE_HOME") || (own && std::filesystem::exists(history_file_in(*own), unreadable));
  return !has_own && std::filesystem::exists(service_folder, unreadable) ? service_folder : folder_to_record_in(chosen);
}

std::filesystem::path history_file_in(const std::filesystem::path& folder) { return folder / "history.db"; }

os::Descriptor claim_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::system_error{error, "cannot make " + folder.string()};
  // A lock on the folder itself needs no space and no right to write, and ends with the process.
  os::Descriptor lock{
      os::checked(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), "cannot open " + folder.string())};
  const int result = ::flock(lock.get(), LOCK_EX | LOCK_NB);
  if (result != 0 && errno == EWOULDBLOCK) {
    throw FolderInUse{"another exporter is using " + folder.string() + "; stop it, or give another --storage.path"};
  }
  os::checked(result, "cannot lock the history's folder");
  return lock;
}

bool still_holds(const os::Descriptor& claim, const std::filesystem::path& folder) {
  struct stat locked {};
  struct stat named {};
  return ::fstat(claim.get(), &locked) == 0 && ::stat(folder.c_str(), &named) == 0 && locked.st_dev == named.st_dev &&
         locked.st_ino == named.st_ino;
}

std::filesystem::path keep_before_import(const std::filesystem::path& folder) {
  const auto bytes = bytes_of(history_file_in(folder));
  for (int number = 1;; ++number) {
    auto path = folder / ("before-import-" + std::to_string(number) + ".db");
    if (!os::create_file(path, bytes)) continue;
    give_to_owner_of(folder, path);
    return path;
  }
}

bool remove_if_same_as_history(const std::filesystem::path& copy) {
  bool is_same = false;
  const auto outcome =
      base::attempt([&] { is_same = bytes_of(copy) == bytes_of(history_file_in(copy.parent_path())); });
  return outcome.health == base::Health::up && is_same && ::unlink(copy.c_str()) == 0;
}

void give_files_to_owner_of(const std::filesystem::path& folder) {
  const auto file = history_file_in(folder).string();
  for (const auto& name : {file, file + "-journal"}) give_to_owner_of(folder, name);
}

}  // namespace exporter
