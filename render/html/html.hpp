#pragma once

#include <string>
#include <string_view>

#include "render/terminal/table.hpp"

// What the status page and the report share.

namespace render {

// As one line of printable text.
std::string escaped(std::string_view text);

// Everything up to and with the heading.
std::string page_head(std::string_view title);
std::string page_foot(std::string_view version);

// The id of the part of a page with this title.
std::string anchor_of(std::string_view title);

// Paragraphs: a quiet one, which is left out if empty; a warning; the page's answer; and the box of what to do.
std::string note_html(std::string_view text);
std::string notice_html(std::string_view text);
std::string answer_html(std::string_view text);
std::string next_step_html(std::string_view text);

// A headline figure, which may link to the section of that title.
struct Card {
  Row row;
  std::string section;
};

std::string to_html(const std::vector<Card>& cards);
std::string to_html(const Section& section);
std::string to_html(const Table& table);
// Nothing for no items.
std::string list_html(const std::vector<std::string>& items);

}  // namespace render
