#pragma once

#include <stdexcept>
#include <string>

namespace base {

// This host does not have the thing. That is not a fault, and is reported quietly.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The text is not what it should be. The message names the cause.
struct ParseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ReplyTooLarge : ParseError {
  using ParseError::ParseError;
};

inline ReplyTooLarge reply_too_large(std::size_t limit) {
  const auto kib = limit >> 10U;
  return ReplyTooLarge{"the reply is larger than " +
                       (kib < 1024 ? std::to_string(kib) + " KiB" : std::to_string(kib >> 10U) + " MiB")};
}

}  // namespace base
