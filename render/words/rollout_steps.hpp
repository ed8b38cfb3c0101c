#pragma once

#include "model/rollout/rollout.hpp"

// What to do about a rollout, in words.

namespace render {

// Says what the data show. The rollout must have this reason.
std::string reason_sentence(model::gate::Reason reason, const model::gate::Rollout& rollout);

struct RolloutSteps {
  std::string first;                 // what to do with the next wave
  std::vector<std::string> reasons;  // each says what stands in the way, and what would settle it
  std::string last;                  // when to ask again
};
RolloutSteps steps_after(const model::gate::Rollout& rollout);

}  // namespace render
