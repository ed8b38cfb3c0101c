#include "render/words/input.hpp"

#include <fmt/format.h>

#include "formats/quoting.hpp"
#include "model/comparison/comparison.hpp"

namespace render {

std::vector<std::string> input_sentences(const model::Input& input) {
  std::vector<std::string> sentences;
  for (const auto series : model::workload_signals) {
    const auto used = input.used.find(std::string{model::signal_name(series)});
    const auto label = series == model::Series::tps ? "The load" : base::row_of(series).label;
    if (used != input.used.end())
      sentences.push_back(fmt::format("{} is from {}.", label, formats::quoted_list(used->second)));
  }
  if (!input.ignored.empty()) sentences.push_back(fmt::format("It ignored {}.", formats::quoted_list(input.ignored)));
  sentences.insert(sentences.end(), input.notes.begin(), input.notes.end());
  return sentences;
}

Passage gaps_passage(const model::Input& input) {
  return {.title = "The data are incomplete",
          .blocks = {List{input.gaps}},
          .look = Passage::Look::warning,
          .may_be_abridged = true};
}

}  // namespace render
