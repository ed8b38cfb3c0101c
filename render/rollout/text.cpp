#include "base/utf8.hpp"
#include "render/rollout/passages.hpp"
#include "render/rollout/rollout.hpp"
#include "render/terminal/terminal.hpp"
#include "render/words/rollout.hpp"

namespace render {

std::string rollout_text(const model::Rollout& rollout, bool colour) {
  constexpr std::size_t most_rows = 20;
  auto text = to_paragraph({rollout_headline(rollout), tone_of(rollout.outcome.decision)}, "", colour) + '\n' +
              to_paragraph({answer_sentences(rollout)}, "", colour) + "\nWhat to do:\n" +
              to_paragraph({base::to_printable(decision_sentences(rollout))}, "", colour);
  for (const auto& [title, table, items, note] : passages_of(rollout, most_rows)) {
    text.append("\n").append(title).append(":\n");
    if (!table.rows.empty()) text += to_terminal(table, colour);
    for (const auto& item : items) text += to_paragraph({item}, "- ", colour);
    if (!note.empty()) text += to_paragraph({note}, "", colour);
  }
  return text;
}

}  // namespace render
