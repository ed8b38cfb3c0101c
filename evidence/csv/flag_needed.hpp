#pragma once

#include <string>

#include "base/errors.hpp"

namespace evidence {

// A fault that a --csv flag can mend. A source that has no such flags gives the cause alone.
struct CsvFlagNeeded : base::ParseError {
  CsvFlagNeeded(const std::string& why, const std::string& remedy) : ParseError{why + "; " + remedy}, cause{why} {}

  base::ParseError cause;
};

}  // namespace evidence
