#pragma once

#include <string>
#include <string_view>

namespace base {

// Valid UTF-8 on one line, so that it is safe in a log or on a terminal. It has U+FFFD for whatever was not valid or
// could change the text's direction unseen, and a space for each control character.
std::string to_printable(std::string_view bytes);

// The same, but it keeps line feeds, which Prometheus's format and JSON escape. Two names may give one label.
std::string to_label(std::string_view bytes);

// It never cuts inside a character. A byte that is not valid counts as one.
std::string_view first_characters(std::string_view bytes, std::size_t count);

}  // namespace base
