#pragma once

#include <fmt/format.h>

#include "base/text.hpp"
#include "render/summary/summary.hpp"
#include "render/words/numbers.hpp"

namespace render {

template <typename Key>
using Wording = std::initializer_list<std::pair<Key, std::string_view>>;

// "12 hit, 3.0 read", of those whose rate is known.
template <typename Key>
void add_rates(Section& section, const std::string& label, const std::map<Key, model::Flow>& flows,
               Wording<Key> wording) {
  std::vector<std::string> parts;
  for (const auto& [key, words] : wording) {
    const auto flow = flows.find(key);
    if (flow == flows.end() || !flow->second.per_second) continue;
    parts.push_back(fmt::format("{} {}", count_text(*flow->second.per_second), words));
  }
  if (!parts.empty()) section.rows.push_back({label, base::join(parts, ", ")});
}

}  // namespace render
