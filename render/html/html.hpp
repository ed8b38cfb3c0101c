#pragma once

#include <string>
#include <string_view>

#include "render/document/document.hpp"

namespace render {

// A page that needs no other file. No text of the document's can add markup to it, or hide in it.
std::string to_page(const Document& document, std::string_view version);

// Its three parts, for a page that keeps some of its passages from one request to the next.
std::string page_head(std::string_view title);
std::string to_html(const Passages& passages);
std::string page_foot(std::string_view version);

// As one line of printable text, for the other files of this writer.
std::string escaped(std::string_view text);

}  // namespace render
