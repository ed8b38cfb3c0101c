#include "exporter/render/report/epochs.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "exporter/render/json/overhead.hpp"
#include "exporter/render/terminal/terminal.hpp"
#include "exporter/render/words/numbers.hpp"
#include "exporter/render/words/patch.hpp"
#include "exporter/render/words/sources.hpp"
#include "formats/dates.hpp"
#include "model/history/side_by_side.hpp"

namespace exporter {
namespace {

using model::Series;

std::vector<model::EpochFigures> figures_of_each(const model::History& history) {
  std::vector<model::EpochFigures> figures;
  std::ranges::transform(history, std::back_inserter(figures), model::figures_of);
  return figures;
}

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
    const auto fact = [&](const char* name) { return Cell{base::to_printable(level[name].value_or("-"))}; };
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

Json figures_json(const model::EpochFigures& figures, const model::EpochFigures& baseline) {
  Json object{{"recorded_seconds", figures.recorded.count()},
              {"overhead", figures.overhead ? estimate_json(*figures.overhead) : Json()},
              {"probes", Json::object()}};
  const auto ratio_of = [&](const model::SeriesKey& series) { return or_null(figures.ratio_to(baseline, series)); };
  for (const auto series : base::all_of<Series>()) {
    if (base::row_of(series).label.empty()) continue;  // it is no signal
    object["signals"][model::Signal{series}.name()] = {{"median", or_null(figures.medians[series])},
                                                       {"ratio", ratio_of(series)}};
  }
  for (const auto& [probe, median] : figures.medians.probes) {
    object["probes"][probe] = {{"seconds", median}, {"ratio", ratio_of(probe)}};
  }
  return object;
}

}  // namespace

std::string epochs_text(const model::History& history, const std::optional<model::Load>& load, std::size_t baseline,
                        bool colour) {
  const auto figures = figures_of_each(history);
  auto text = to_terminal(levels_table(history, figures), colour);
  for (std::size_t index = 0; index < figures.size(); ++index) {
    if (const auto& overhead = figures[index].overhead) {
      text +=
          fmt::format("\nIn epoch {}, the overhead was {} of busy CPU time.\n", index + 1, interval_text(*overhead));
    }
  }
  if (const auto table = figures_table(figures, load, baseline); table.columns.size() > 1) {
    const auto note = fmt::format(
        "Each figure is a median, followed by its ratio to epoch {}. Probes are compared at an equal CPU clock. "
        "Traffic moves the other figures, so run report for a fair comparison.{}",
        baseline + 1, load ? " " + load_sentence(*load) : "");
    text += '\n' + to_terminal(table, colour) + '\n' + to_paragraph({note}, "", colour);
  }
  for (std::size_t index = 1; index < history.size(); ++index) {
    text += fmt::format("\nWhat changed at {}:\n", index + 1);
    for (const auto& change : model::changes_at(history, index))
      text += to_paragraph({base::to_printable(change)}, "- ", colour);
  }
  return text;
}

std::string epochs_json(const model::History& history, const std::optional<model::Load>& load, std::size_t baseline) {
  const auto figures = figures_of_each(history);
  auto epochs = Json::array();
  for (std::size_t index = 0; index < history.size(); ++index) {
    const auto& level = history[index].level;
    const auto mechanisms = level.mechanisms();
    Json epoch{{"start", formats::to_rfc3339(history[index].start)},
               {"end", formats::to_rfc3339(model::end_of(history[index]))},
               {"kernel", or_null(level[model::fact::kernel])},
               {"microcode", or_null(level[model::fact::microcode])},
               {"cpu_model", or_null(level[model::fact::cpu_model])},
               {"mechanisms", mechanisms ? Json(base::names_in(mechanisms->active)) : Json()},
               {"undecided_mechanisms", mechanisms ? Json(base::names_in(mechanisms->undecided)) : Json()},
               {"other_mechanisms", mechanisms ? Json(mechanisms->others) : Json()},
               {"changes", model::changes_at(history, index)},
               {"facts", level.facts},
               {"has_floor", history[index].floor.has_value()}};
    epoch.update(figures_json(figures[index], figures[baseline]));
    epochs.push_back(std::move(epoch));
  }
  return to_text({{"baseline", baseline + 1}, {"load", load_json(load)}, {"epochs", epochs}});
}

}  // namespace exporter
