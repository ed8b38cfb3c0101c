#include "http/spellings.hpp"

#include <utf8.h>

#include <cctype>
#include <map>
#include <set>

#include "base/text.hpp"

namespace http {
namespace {

constexpr std::string_view upper_hex = "0123456789ABCDEF";
constexpr std::string_view lower_hex = "0123456789abcdef";

std::string in_hex(unsigned number, std::size_t width, std::string_view digits) {
  std::string text;
  for (; number > 0 || text.size() < width; number >>= 4U) text.insert(0, 1, digits[number & 0xFU]);
  return text;
}

std::string each_byte(std::string_view bytes, std::string_view mark, std::string_view digits) {
  std::string text;
  for (const char byte : bytes) text.append(mark).append(in_hex(static_cast<unsigned char>(byte), 2, digits));
  return text;
}

std::string within_url(std::string_view bytes, std::string_view digits) {
  std::string text;
  for (const char byte : bytes) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(byte)) != 0;
    text += is_plain ? std::string{byte} : each_byte({&byte, 1}, "%", digits);
  }
  return text;
}

// `escaped` has what this encoder puts a backslash before.
std::string within_json(std::string_view bytes, std::string_view escaped) {
  std::string text;
  for (const char byte : bytes) {
    if (base::contains(escaped, {&byte, 1})) text += '\\';
    text += byte;
  }
  return text;
}

std::set<std::string> escapes_of(const std::string& letter) {
  static const std::multimap<std::string, std::string> by_name{
      {" ", "+"},     {"\t", "\\t"},   {"\"", "\\\""},   {"\\", "\\\\"},  {"/", "\\/"},  {"'", "\\'"},
      {"&", "&amp;"}, {"'", "&#039;"}, {"\"", "&quot;"}, {"'", "&apos;"}, {"<", "&lt;"}, {">", "&gt;"}};
  std::set<std::string> escapes{letter};
  for (auto [named, end] = by_name.equal_range(letter); named != end; ++named) escapes.insert(named->second);
  for (const auto digits : {upper_hex, lower_hex}) {
    escapes.insert({each_byte(letter, "%", digits), each_byte(letter, "\\x", digits)});
    if (!utf8::is_valid(letter)) continue;
    std::string in_json;
    for (const char16_t unit : utf8::utf8to16(letter)) in_json.append("\\u").append(in_hex(unit, 4, digits));
    const unsigned number = utf8::utf8to32(letter).front();
    escapes.insert({in_json, "&#" + std::to_string(number) + ";", "&#x" + in_hex(number, 1, digits) + ";"});
  }
  return escapes;
}

std::vector<std::string> spellings_of_letter(const std::string& letter) {
  std::set<std::string> all;
  for (const auto& once : escapes_of(letter)) {
    all.insert({once, within_json(once, R"("\)"), within_json(once, R"("\/)"), within_url(once, upper_hex),
                within_url(once, lower_hex)});
  }
  return {all.begin(), all.end()};
}

}  // namespace

std::vector<std::vector<std::string>> spellings_of(std::string_view text) {
  const auto continues_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; };
  std::vector<std::vector<std::string>> letters;
  while (!text.empty()) {
    std::size_t size = 1;
    while (size < text.size() && continues_letter(text[size])) ++size;
    letters.push_back(spellings_of_letter(std::string{text.substr(0, size)}));
    text.remove_prefix(size);
  }
  return letters;
}

}  // namespace http
