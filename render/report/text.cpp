#include <fmt/format.h>

#include "base/utf8.hpp"
#include "render/report/report.hpp"
#include "render/terminal/terminal.hpp"
#include "render/words/input.hpp"
#include "render/words/next_step.hpp"
#include "render/words/patch.hpp"
#include "render/words/signals.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

std::string titled_list(std::string_view title, const std::vector<std::string>& items) {
  auto text = items.empty() ? "" : fmt::format("\n{}:\n", title);
  for (const auto& item : items) text += to_paragraph({base::to_printable(item)}, "- ", false);
  return text;
}

}  // namespace

std::string report_text(const Report& report, bool colour) {
  const auto& comparison = report.comparison;
  auto text = to_paragraph({headline(report), tone_of(comparison.verdict)}, "", colour) + '\n';
  if (is_simulated(report)) text += to_paragraph({simulated_sentence, Tone::warning}, "", colour) + '\n';
  text += to_paragraph({answer_sentences(report)}, "", colour) + "\nWhat to do:\n" +
          to_paragraph({next_step_after(report)}, "", colour);
  text += titled_list("What changed", report.changes) + titled_list("The evidence", evidence_sentences(comparison)) +
          titled_list(confounders_title, confounder_sentences(comparison));
  if (const auto table = signals_table(comparison); !table.rows.empty())
    text += '\n' + to_terminal(table, colour) + titled_list("How to read the table", signals_key(comparison));

  auto read = input_sentences(report.input);
  read.insert(read.begin(), origin_sentence(report));
  return text + titled_list("What was read", read);
}

std::string no_patch_text(const std::string& host) {
  return no_patch_headline(host) + ".\n\nWhat to do:\n" + to_paragraph({step_without_a_patch}, "", false);
}

}  // namespace render
