#pragma once

#include <string>
#include <string_view>

#include "render/document/document.hpp"

// All of a document's text reaches the terminal through these functions, which make it printable.

namespace render {

inline constexpr std::size_t column_gap = 2;

// The terminal's code for a colour or a weight. It is empty for none.
using Paint = std::string_view;

struct Palette {
  bool has_colour = false;

  [[nodiscard]] Paint bold() const { return has_colour ? "1" : ""; }
  [[nodiscard]] Paint of(Tone tone) const;
};

std::size_t width_of(std::string_view text);

// The spaces that fill a column of this width after the text.
std::string padding(std::string_view text, std::size_t width);

std::string one_line(std::string_view text, Paint paint = {});

// For text that starts `indent` letters into its line. Its later lines start as far in.
std::string wrapped(std::string_view text, std::size_t indent, Paint paint = {});

}  // namespace render
