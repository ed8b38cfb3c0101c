#include "evidence/names.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace evidence {

std::string letters_of(std::string_view name) {
  std::string letters;
  for (const char letter : base::lowercase(name)) {
    if (letter == '/') letters += "per";
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) letters += letter;
  }
  return letters;
}

bool is_called(std::string_view name, std::string_view words) {
  return std::ranges::count(base::words(words), letters_of(name)) > 0;
}

}  // namespace evidence
