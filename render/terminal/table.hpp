#pragma once

#include "render/terminal/text.hpp"

namespace render {

std::string table_text(const Table& table, Palette palette);

}  // namespace render
