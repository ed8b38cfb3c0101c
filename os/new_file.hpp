#pragma once

#include <filesystem>
#include <string_view>

namespace os {

// Makes a file that only its owner can read, and waits until the text is on the disk. It is false if the name is
// taken, even by a link. If it cannot write all of the text, it removes the file and throws.
bool create_file(const std::filesystem::path& path, std::string_view text);

}  // namespace os
