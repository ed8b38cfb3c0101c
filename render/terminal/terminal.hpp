#pragma once

#include <string>

#include "render/terminal/table.hpp"

namespace render {

// Aligned columns, wrapped to 100 characters.
std::string to_terminal(const Summary& summary, bool colour);

std::string to_terminal(const Table& table, bool colour);

// Wrapped, with its later lines as far in as `lead` is long.
std::string to_paragraph(const Cell& sentence, std::string_view lead, bool colour);

}  // namespace render
