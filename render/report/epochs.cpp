#include "render/report/epochs.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "model/history/side_by_side.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/sources.hpp"

namespace render {
namespace {

using model::Series;

std::string mechanisms_text(const model::PatchLevel& level) {
  const auto mechanisms = level.mechanisms();
  if (!mechanisms) return "-";
  auto names = mechanisms->active_names();
  for (const auto& name : base::names_in(mechanisms->undecided)) names.insert(name + "?");
  return names.empty() ? "none" : base::join(names, " ");
}

Table levels_table(const model::History& history, const std::vector<model::EpochFigures>& figures) {
  using enum Align;
  Table table{{{"#", right},
               {"Start (UTC)", left},
               {"Recorded", right},
               {"Kernel", left},
               {"Microcode", left},
               {"Always on", left}}};
  for (std::size_t index = 0; index < history.size(); ++index) {
    const auto& level = history[index].level;
    const auto fact = [&](const char* name) { return Cell{level[name].value_or("-")}; };
    table.rows.push_back({{std::to_string(index + 1)},
                          {formats::date_text(history[index].start)},
                          {span_text(figures[index].recorded)},
                          fact(model::fact::kernel),
                          fact(model::fact::microcode),
                          {mechanisms_text(level)}});
  }
  return table;
}

Table figures_table(const std::vector<model::EpochFigures>& figures, const std::optional<model::Load>& load,
                    std::size_t baseline) {
  Table table{{{"#", Align::right}}};
  for (std::size_t index = 0; index < figures.size(); ++index) table.rows.push_back({{std::to_string(index + 1)}});
  // The others are in the JSON.
  const std::vector<model::SeriesKey> shown{model::probe::syscall,
                                            model::probe::context_switch,
                                            model::probe::page_fault,
                                            model::probe::tcp_round_trip,
                                            Series::tps,
                                            Series::cpu};
  for (const auto& series : shown) {
    if (std::ranges::none_of(figures, [&](const auto& one) { return one.medians[series].has_value(); })) continue;
    table.columns.emplace_back(signal_label(series, load), Align::right);
    for (std::size_t index = 0; index < figures.size(); ++index) {
      const auto ratio = figures[index].ratio_to(figures[baseline], series);
      table.rows[index].push_back(
          {value_text(series, figures[index].medians[series]) + (ratio ? fmt::format(" \u00d7{:.2f}", *ratio) : "")});
    }
  }
  return table;
}

}  // namespace

Document epochs_document(const model::History& history, const std::optional<model::Load>& load, std::size_t baseline) {
  std::vector<model::EpochFigures> figures;
  std::ranges::transform(history, std::back_inserter(figures), model::figures_of);
  std::vector<Block> blocks{levels_table(history, figures)};
  for (std::size_t index = 0; index < figures.size(); ++index) {
    if (const auto& overhead = figures[index].overhead) {
      blocks.emplace_back(Paragraph{
          fmt::format("In epoch {}, the overhead was {} of busy CPU time.", index + 1, text_with_range(*overhead))});
    }
  }
  if (const auto table = figures_table(figures, load, baseline); table.columns.size() > 1) {
    blocks.emplace_back(table);
    blocks.emplace_back(Paragraph{fmt::format(
        "Each figure is a median, followed by its ratio to epoch {}. Probes are compared at an equal CPU clock. "
        "Traffic moves the other figures, so run report for a fair comparison.{}",
        baseline + 1, load ? " " + load_sentence(*load) : "")});
  }
  Document document{.passages = {{.blocks = std::move(blocks)}}};
  for (std::size_t index = 1; index < history.size(); ++index) {
    document.passages.push_back(
        {fmt::format("What changed at {}", index + 1), {List{model::changes_at(history, index)}}});
  }
  return document;
}

}  // namespace render
