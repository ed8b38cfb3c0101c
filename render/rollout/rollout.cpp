#include "render/rollout/rollout.hpp"

#include <fmt/format.h>

#include "render/rollout/charts.hpp"
#include "render/rollout/passages.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/rollout.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

const char* decision_meaning(model::Decision decision) {
  if (decision == model::Decision::wait) return "It is too early to say.";
  return decision == model::Decision::go ? "The next wave can be patched." : "Do not patch more hosts yet.";
}

Cards cards_of_wave(const model::WaveOutcome& outcome) {
  Cards cards{{{.label = "Decision",
                .value = std::string{base::name_of(outcome.decision)},
                .note = decision_meaning(outcome.decision),
                .tone = tone_of(outcome.decision)}}};
  for (const auto series : {model::Series::cpu, model::Series::system}) {
    const auto signal = outcome.signals.find(series);
    if (signal == outcome.signals.end() || !signal->second.change) continue;
    const auto& change = *signal->second.change;
    cards.push_back(
        {{.label = std::string{base::row_of(series).label},
          .value = change_text(change.value),
          .note = fmt::format("{}for the same work, against the controls ({})",
                              series == model::Series::system ? "CPU time in the kernel, " : "", range_text(change)),
          .tone = tone_of(signal->second.verdict)}});
  }
  return cards;
}

}  // namespace

Document rollout_document(const model::Rollout& rollout) {
  const Charts by_day{
      "Each line follows the median of its hosts. A software release moves both lines. A patch that "
      "costs opens a gap between them.",
      trend_charts(rollout)};
  const Charts by_host{
      "Each dot is one host's own change over the dates of the patch. A change above +100% is drawn at +100%.",
      host_charts(rollout)};
  Passages passages{{.blocks = {Paragraph{origin_sentences(rollout), Paragraph::Role::byline},
                                Paragraph{answer_sentences(rollout), Paragraph::Role::answer}}},
                    {.blocks = {cards_of_wave(rollout.outcome)}},
                    {"What to do", {Paragraph{decision_sentences(rollout)}}, Passage::Look::box},
                    {"Day by day", {by_day}},
                    {"Host by host", {by_host}}};
  std::ranges::move(detail_passages(rollout), std::back_inserter(passages));
  return {rollout_headline(rollout), tone_of(rollout.outcome.decision), std::move(passages)};
}

}  // namespace render
