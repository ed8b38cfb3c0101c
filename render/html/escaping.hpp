#pragma once

#include <string>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace render {

// As one line of printable text, for an element or a quoted attribute.
inline std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : base::to_printable(text)) {
    if (base::contains("&<>\"'", {&letter, 1})) {
      html += "&#" + std::to_string(letter) + ";";
    } else {
      html += letter;
    }
  }
  return html;
}

}  // namespace render
