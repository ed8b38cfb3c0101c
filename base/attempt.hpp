#pragma once

#include <exception>

#include "base/errors.hpp"
#include "base/outcome.hpp"
#include "base/utf8.hpp"

namespace base {

// The fence around each collector and probe: whatever it throws becomes its outcome, and goes no further.
// A caller that drops the outcome says why no reader could take the failure for an empty result.
template <typename Action>
[[nodiscard]] Outcome attempt(const Action& action) {
  try {
    action();
    return {};
  } catch (const Unavailable& reason) {
    return {Health::unavailable, to_printable(reason.what())};
  } catch (const std::exception& error) {
    return {Health::failed, to_printable(error.what()), trouble_in(error)};
  }
}

}  // namespace base
