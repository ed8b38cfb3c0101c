#include <fmt/format.h>

#include "render/html/html.hpp"
#include "render/rollout/charts.hpp"
#include "render/rollout/passages.hpp"
#include "render/rollout/rollout.hpp"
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

std::vector<Card> cards_of_wave(const model::WaveOutcome& outcome) {
  std::vector<Card> cards{{{.label = "Decision",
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

std::string figures(std::string_view title, std::string_view note, const std::vector<Chart>& charts) {
  return charts.empty() ? "" : fmt::format("<h2>{}</h2>\n{}{}", title, note_html(note), to_html(charts));
}

std::string passage_html(const Passage& passage) {
  auto html = fmt::format("<h2>{}</h2>\n", passage.title);
  if (!passage.table.rows.empty()) html += fmt::format("<div class=\"wide\">{}</div>\n", to_html(passage.table));
  return html + list_html(passage.items) + note_html(passage.note);
}

}  // namespace

std::string rollout_page(const model::Rollout& rollout, std::string_view version) {
  constexpr std::size_t most_rows = 200;
  auto html = page_head(rollout_headline(rollout)) + note_html(origin_sentences(rollout)) +
              answer_html(answer_sentences(rollout)) + to_html(cards_of_wave(rollout.outcome)) +
              next_step_html(decision_sentences(rollout));
  html += figures("Day by day",
                  "Each line follows the median of its hosts. A software release moves both lines. A patch that "
                  "costs opens a gap between them.",
                  trend_charts(rollout));
  html +=
      figures("Host by host",
              "Each dot is one host's own change over the dates of the patch. A change above +100% is drawn at +100%.",
              host_charts(rollout));
  for (const auto& passage : passages_of(rollout, most_rows)) html += passage_html(passage);
  return html + page_foot(version);
}

}  // namespace render
