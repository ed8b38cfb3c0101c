#include "render/document/phrases.hpp"

namespace render {

std::vector<Phrase> phrases_in(std::string_view sentences) {
  std::vector<Phrase> phrases;
  for (auto open = sentences.find('`'); open != std::string_view::npos;) {
    const auto rest = sentences.substr(open + 1);
    const auto length = rest.find('`');
    if (length != std::string_view::npos && (rest.starts_with("mitigation_exporter ") || rest.starts_with("--"))) {
      phrases.push_back({sentences.substr(0, open)});
      phrases.push_back({sentences.substr(open, length + 2), true});
      sentences = rest.substr(length + 1);
      open = sentences.find('`');
    } else {
      open = sentences.find('`', open + 1);
    }
  }
  phrases.push_back({sentences});
  return phrases;
}

std::string without_backticks(std::string_view sentences) {
  std::string plain;
  for (const auto& [text, is_command] : phrases_in(sentences))
    plain += is_command ? text.substr(1, text.size() - 2) : text;
  return plain;
}

}  // namespace render
