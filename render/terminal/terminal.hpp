#pragma once

#include <string>

#include "render/document/document.hpp"

namespace render {

// In aligned columns, wrapped to 100 characters. No text of the document's can steer the terminal, or hide in it.
std::string to_terminal(const Document& document, bool colour);

}  // namespace render
