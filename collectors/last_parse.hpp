#pragma once

#include <optional>
#include <string>

namespace collectors {

// For a file that is read at every sample and seldom changes.
template <typename Value>
class LastParse {
 public:
  template <typename Parser>
  const Value& of(std::string text, const Parser& parse) {
    if (!value_ || text != text_) {
      value_ = parse(text);
      text_ = std::move(text);
    }
    return *value_;
  }

 private:
  std::string text_;
  std::optional<Value> value_;
};

}  // namespace collectors
