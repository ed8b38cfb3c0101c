#pragma once

#include <filesystem>
#include <string>

namespace evidence {

// The one line that the file holds. No error quotes it.
std::string secret_in(const std::filesystem::path& path);

}  // namespace evidence
