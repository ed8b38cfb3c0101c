#pragma once

#include "model/rollout/rollout.hpp"
#include "render/terminal/table.hpp"

namespace render {

// What the text and the page both show under the findings. All of it is printable.
struct Passage {
  std::string title;
  Table table;
  std::vector<std::string> items;
  std::string note;
};

// A list of hosts or changes ends after `most_rows`, and says so.
std::vector<Passage> passages_of(const model::Rollout& rollout, std::size_t most_rows);

}  // namespace render
