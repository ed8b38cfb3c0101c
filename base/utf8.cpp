#include "base/utf8.hpp"

#include <utf8.h>

#include <algorithm>

namespace base {
namespace {

bool is_plain_ascii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

// These are not seen themselves, but turn the text around them about, or hide in it. The joiners U+200C and U+200D
// stay, as Persian and emoji are spelt with them.
bool is_hidden_control(char32_t letter) {
  const auto is_in = [&](char32_t first, char32_t last) { return letter >= first && letter <= last; };
  return letter == 0x061C || letter == 0x200B || letter == 0xFEFF || is_in(0x200E, 0x200F) || is_in(0x202A, 0x202E) ||
         is_in(0x2060, 0x206F) || is_in(0xFFF9, 0xFFFB) || is_in(0xE0000, 0xE007F);
}

std::string cleaned(std::string_view bytes, bool keeps_line_feeds) {
  if (is_plain_ascii(bytes)) return std::string{bytes};
  auto letters = utf8::utf8to32(utf8::replace_invalid(bytes));
  const auto is_control = [&](char32_t letter) {
    if (letter == 0x2028 || letter == 0x2029) return true;  // Unicode's own ends of a line and a paragraph
    return letter == U'\n' ? !keeps_line_feeds : letter < U' ' || (letter >= U'\x7f' && letter <= U'\x9f');
  };
  std::ranges::replace_if(letters, is_control, U' ');
  std::ranges::replace_if(letters, is_hidden_control, U'\uFFFD');
  return utf8::utf32to8(letters);
}

}  // namespace

std::string to_printable(std::string_view bytes) { return cleaned(bytes, false); }

std::string to_label(std::string_view bytes) { return cleaned(bytes, true); }

std::string_view first_characters(std::string_view bytes, std::size_t count) {
  const auto rough = bytes.substr(0, 4 * count);
  const auto* place = rough.begin();
  for (; count > 0 && place != rough.end(); --count) {
    const auto* const longest = place + std::min<std::ptrdiff_t>(rough.end() - place, 4);
    utf8::find_invalid(place, longest) == place ? static_cast<void>(++place)
                                                : static_cast<void>(utf8::next(place, longest));
  }
  return {rough.begin(), place};
}

}  // namespace base
