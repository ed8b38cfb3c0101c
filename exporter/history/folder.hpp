#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "os/descriptor.hpp"

namespace exporter {

// `chosen` is --storage.path. Without it, this is the user's XDG state folder.
std::filesystem::path folder_to_record_in(const std::optional<std::filesystem::path>& chosen);

// The same, but the systemd service's folder if that exists and the user has neither named nor filled their own.
std::filesystem::path folder_to_look_in(const std::optional<std::filesystem::path>& chosen);

std::filesystem::path history_file_in(const std::filesystem::path& folder);

struct FolderInUse : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Makes the folder if need be, and keeps other writers out of it until the descriptor is closed.
os::Descriptor claim_folder(const std::filesystem::path& folder);

// False once the folder has been removed or replaced, as the lock stays on the old one.
bool still_holds(const os::Descriptor& claim, const std::filesystem::path& folder);

// Copies the history to before-import-1.db, or to the next number that is free, and returns that path. The folder must
// be claimed, and no transaction open.
std::filesystem::path keep_before_import(const std::filesystem::path& folder);

// Removes such a copy only if the history beside it can be read and still has the same bytes, and says whether it did.
bool remove_if_same_as_history(const std::filesystem::path& copy);

// So that a service can still write what root has imported for it.
void give_files_to_owner_of(const std::filesystem::path& folder);

}  // namespace exporter
