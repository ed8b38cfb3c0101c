#include <fmt/format.h>

#include "render/html/cards.hpp"
#include "render/report/charts.hpp"
#include "render/words/input.hpp"
#include "render/words/next_step.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/signals.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

std::string list_section(std::string_view title, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("<h3>{}</h3>\n{}", title, list_html(items));
}

std::string chart_section(std::string_view title, std::string_view note, const std::vector<Chart>& charts,
                          Charts shown) {
  if (charts.empty()) return {};
  return fmt::format("<details id=\"{}\"{}><summary><h3>{}</h3></summary>\n{}{}</details>\n", anchor_of(title),
                     shown == Charts::open ? " open" : "", title, note_html(note), to_html(charts));
}

std::string how_to_read_the_dots(const Report& report) {
  return fmt::format("Each dot is {}. {}", span_text(report.bin),
                     report.comparison.is_saturated == true
                         ? "At its busiest this host has no CPU time to spare, so there the dots cannot rise. A patch "
                           "that costs moves them to the left: the same CPU time does less work."
                         : "A patch that costs lifts the dots. More or less traffic only moves them along their line.");
}

}  // namespace

std::string report_body(const Report& report, Charts shown) {
  const auto& comparison = report.comparison;
  const auto by_load = load_charts(report);
  auto html = chart_section("CPU time against load", how_to_read_the_dots(report), by_load, Charts::open) +
              list_section("What changed", report.changes) +
              list_section("The evidence", evidence_sentences(comparison)) +
              list_section(confounders_title, confounder_sentences(comparison));
  if (const auto table = signals_table(comparison); !table.rows.empty()) {
    html += fmt::format("<div class=\"wide\">{}</div>\n<div class=\"note key\">{}</div>\n", to_html(table),
                        list_html(signals_key(comparison)));
  }
  html += chart_section(
      "Over time",
      fmt::format("Each point averages up to {}. A fall in traffic can hide a patch's cost here. The dotted levels "
                  "are the plain averages, which leave out the shaded time.",
                  span_text(report.settings.block())),
      rolling_average_charts(report), by_load.empty() ? Charts::open : shown);
  return html + chart_section("By hour of the day", "These are plain averages, so traffic moves them too.",
                              daily_profile_charts(report), shown);
}

std::string report_page(const Report& report, std::string_view version) {
  return page_head(headline(report)) + note_html(origin_sentence(report)) +
         (is_simulated(report) ? notice_html(simulated_sentence) : "") + answer_html(answer_sentences(report)) +
         to_html(cards_of(report.comparison)) + next_step_html(next_step_after(report)) +
         report_body(report, Charts::open) + list_section("What was read", input_sentences(report.input)) +
         page_foot(version);
}

std::string no_patch_page(const std::string& host, std::string_view version) {
  return page_head(no_patch_headline(host)) + next_step_html(step_without_a_patch) + page_foot(version);
}

}  // namespace render
