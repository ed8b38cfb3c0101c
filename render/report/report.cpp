#include "render/report/report.hpp"

#include <fmt/format.h>

#include "formats/dates.hpp"
#include "render/report/causes.hpp"
#include "render/report/charts.hpp"
#include "render/words/causes.hpp"
#include "render/words/confounders.hpp"
#include "render/words/input.hpp"
#include "render/words/next_step.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/signals.hpp"
#include "render/words/size.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

Row signal_headline(model::Series series, const model::Comparison& comparison) {
  const auto& signal = comparison.signal(series);
  Row row{signal_label(series, comparison.load), "unclear", "for the same work", tone_of(signal.verdict)};
  if (comparison.has<model::cause::UserTimeAsLoad>()) row.note = "for the same user time";
  if (comparison.has<model::cause::NoLoadSignal>()) row.note = "with no allowance for traffic";
  if (series == model::Series::system) row.note = "CPU time in the kernel, " + row.note;
  if (series == model::Series::tps) {
    row.note = comparison.tps_decides ? "work done at full load" : "work that the same CPU time can do";
    if (!comparison.tps_decides) row.label = "Headroom";
  }
  if (const auto change = telling_change(series, comparison)) {
    row.value = change_text(change->value);
    row.note += fmt::format(" ({})", range_text(*change));
  } else if (signal.has_moved()) {
    row.value = least_move_text(signal.change.value());
  } else {
    row.note = "too uncertain for a figure";
  }
  if (series == model::Series::system && comparison.discounts_system()) {
    row.note += ", which does not count";
    row.tone = Tone::plain;
  }
  return row;
}

Cards cards_of(const model::Report& report) {
  const auto& comparison = report.comparison;
  const auto finality = comparison.is_provisional
                            ? fmt::format("provisional until {} UTC", formats::date_text(comparison.windows.since.to))
                            : "final, as no more data will be added";
  Cards cards{{{"Verdict", verdict_text(comparison.verdict),
                report.input.is_partial() ? "from incomplete data" : finality, tone_of(comparison.verdict)}}};
  for (const auto series : {model::Series::cpu, model::Series::system, model::Series::tps}) {
    if (comparison.signal(series).change) cards.push_back({signal_headline(series, comparison)});
  }
  return cards;
}

std::string cause_summary(const Report& report) {
  const auto* cause = leading_cause(report);
  if (cause == nullptr) return "";
  auto summary = cause_sentences(*cause);
  if (report.causes && report.causes->dearer.size() > 1)
    summary += fmt::format(" It is the largest of {} causes.", report.causes->dearer.size());
  const auto rest = unexplained_sentence(report);
  return summary + (rest.empty() ? "" : " ") + rest;
}

std::string how_to_read_the_dots(const Report& report) {
  if (const auto missing = missing_load_words(report.comparison))
    return fmt::format("Each dot is {}. {}, so the verdict does not rest on it.", span_text(report.bin), *missing);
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
                                Paragraph{answer_sentences(report), answer}, Paragraph{cause_summary(report), answer}}},
                    gaps_passage(report.input),
                    {.blocks = {cards_of(report)}},
                    {"What to do", {Paragraph{next_step_after(report)}}, Passage::Look::box}};
  std::ranges::move(cause_passages(report), std::back_inserter(passages));
  std::ranges::move(evidence_passages(report, Passage::Look::unfolded), std::back_inserter(passages));
  List read{input_sentences(report.input)};
  read.items.insert(read.items.begin(), origin_sentence(report));
  passages.push_back({"What was read", {read}, Passage::Look::minor});
  return {headline(report), tone_of(report.comparison.verdict), std::move(passages)};
}

Document no_patch_document(const std::optional<std::string>& host) {
  return {.title = "No patch has been seen " + (host ? "on " + *host : "in this history") + " yet",
          .passages = {{"What to do", {Paragraph{step_without_a_patch}}, Passage::Look::box}}};
}

}  // namespace render
