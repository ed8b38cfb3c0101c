#include "render/report/report.hpp"

#include <fmt/format.h>

#include "render/report/cards.hpp"
#include "render/report/charts.hpp"
#include "render/words/input.hpp"
#include "render/words/next_step.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/signals.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

std::string how_to_read_the_dots(const Report& report) {
  return fmt::format("Each dot is {}. {}", span_text(report.bin),
                     report.comparison.is_saturated == true
                         ? "At its busiest this host has no CPU time to spare, so there the dots cannot rise. A patch "
                           "that costs moves them to the left: the same CPU time does less work."
                         : "A patch that costs lifts the dots. More or less traffic only moves them along their line.");
}

}  // namespace

Passages evidence_passages(const Report& report, Passage::Look of_other_charts) {
  using enum Passage::Look;
  const auto& comparison = report.comparison;
  const auto by_load = load_charts(report);
  Passages passages{{"CPU time against load", {Charts{how_to_read_the_dots(report), by_load}}, unfolded},
                    {"What changed", {List{report.changes}}, minor},
                    {"The evidence", {List{evidence_sentences(comparison)}}, minor},
                    {"What else to bear in mind", {List{confounder_sentences(comparison)}}, minor}};
  if (const auto table = signals_table(comparison); !table.rows.empty()) {
    passages.push_back({.blocks = {table}});
    passages.push_back({"How to read the table", {List{signals_key(comparison)}}, key});
  }
  const Charts over_time{
      fmt::format("Each point averages up to {}. A fall in traffic can hide a patch's cost here. The dotted levels "
                  "are the plain averages, which leave out the shaded time.",
                  span_text(report.settings.block())),
      rolling_average_charts(report)};
  passages.push_back({"Over time", {over_time}, by_load.empty() ? unfolded : of_other_charts});
  const Charts by_hour{"These are plain averages, so traffic moves them too.", daily_profile_charts(report)};
  passages.push_back({"By hour of the day", {by_hour}, of_other_charts});
  return passages;
}

Document report_document(const Report& report) {
  using enum Paragraph::Role;
  Passages passages{{.blocks = {Paragraph{origin_sentence(report), byline},
                                Paragraph{is_simulated(report) ? simulated_sentence : "", notice},
                                Paragraph{answer_sentences(report), answer}}},
                    {.blocks = {cards_of(report.comparison)}},
                    {"What to do", {Paragraph{next_step_after(report)}}, Passage::Look::box}};
  std::ranges::move(evidence_passages(report, Passage::Look::unfolded), std::back_inserter(passages));
  List read{input_sentences(report.input)};
  read.items.insert(read.items.begin(), origin_sentence(report));
  passages.push_back({"What was read", {read}, Passage::Look::minor});
  return {headline(report), tone_of(report.comparison.verdict), std::move(passages)};
}

Document no_patch_document(const std::string& host) {
  return {.title = "No patch has been seen on " + host + " yet",
          .passages = {{"What to do", {Paragraph{step_without_a_patch}}, Passage::Look::box}}};
}

}  // namespace render
