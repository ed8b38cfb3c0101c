#include "os/utf8.hpp"

#include <utf8.h>

#include <algorithm>

namespace os {
namespace {

bool is_plain_ascii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  return is_plain_ascii(bytes) ? std::string{bytes} : utf8::replace_invalid(bytes);
}

std::string to_printable(std::string_view bytes) {
  if (is_plain_ascii(bytes)) return std::string{bytes};
  auto letters = utf8::utf8to32(to_utf8(bytes));
  std::ranges::replace_if(
      letters, [](char32_t letter) { return letter < U' ' || (letter >= U'\x7f' && letter <= U'\x9f'); }, U' ');
  return utf8::utf32to8(letters);
}

}  // namespace os
