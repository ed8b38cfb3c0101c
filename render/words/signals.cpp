#include "render/words/signals.hpp"

#include <fmt/format.h>

#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/sources.hpp"
#include "render/words/terms.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

// The load follows demand. Unless the host is saturated, its figure is what the same CPU time could do.
bool is_demand(const model::Signal& signal, const model::Comparison& comparison) {
  return signal.series == model::Series::tps && !comparison.tps_decides;
}

std::vector<Cell> cells_of(std::string label, const model::Signal& signal) {
  const auto raw = signal.raw_change();
  const auto& change = signal.change;
  return {{std::move(label)},
          {value_text(signal.series, signal.before)},
          {value_text(signal.series, signal.after)},
          {raw ? change_text(*raw) : "-"},
          {change ? change_text(change->value) : "-"},
          {change ? range_text(*change) : "-"},
          {verdict_text(signal.verdict), tone_of(signal.verdict)}};
}

void add_demand_rows(Table& table, const model::Signal& signal, const model::Comparison& comparison) {
  table.rows.push_back(cells_of(rate_label(comparison.load), {signal.series, signal.before, signal.after}));
  table.rows.back().back() = {"-"};
  if (signal.change) table.rows.push_back(cells_of("Headroom", {signal.series, {}, {}, signal.change, signal.verdict}));
}

std::string_view like_for_like_words(const model::Comparison& comparison) {
  if (comparison.has<model::cause::NoLoadSignal>()) return "compares the usual hours, with no allowance for traffic";
  return comparison.has<model::cause::UserTimeAsLoad>() ? "compares times of equal user time"
                                                        : "compares times of equal load";
}

}  // namespace

Table signals_table(const model::Comparison& comparison) {
  using enum Align;
  Table table{{{"Signal", left},
               {"Before", right},
               {"After", right},
               {"Raw change", right},
               {"Like for like", right},
               {"95% interval", right},
               {"Verdict", left}}};
  for (const auto& signal : comparison.signals) {
    if (!signal.was_measured()) continue;
    if (is_demand(signal, comparison)) {
      add_demand_rows(table, signal, comparison);
    } else {
      table.rows.push_back(cells_of(signal_label(signal.series, comparison.load), signal));
    }
    if (signal.series == model::Series::system && comparison.discounts_system())
      table.rows.back().back() = {"does not count"};
  }
  return table;
}

std::vector<std::string> signals_key(const model::Comparison& comparison) {
  std::vector<std::string> key{"The raw change is between the plain averages, so traffic moves it too.",
                               fmt::format("Like for like {}. The true change most likely lies in its 95% interval.",
                                           like_for_like_words(comparison))};
  bool has_probes = false;
  for (const auto& signal : comparison.signals) {
    if (!signal.was_measured()) continue;
    if (signal.series.is_probe()) {
      has_probes = true;
    } else if (signal.series == model::Series::tps) {
      const auto label = rate_label(comparison.load);
      key.push_back(fmt::format("{} is the load: the {} done in a second.", label,
                                comparison.load ? base::name_of(comparison.load->unit) : "units of work"));
      if (signal.change && is_demand(signal, comparison))
        key.emplace_back("Headroom is how much work the host could do with the CPU time that it used before.");
    } else if (const auto meaning = signal_meaning(*signal.series.series()); !meaning.empty()) {
      key.emplace_back(meaning);
    }
  }
  if (has_probes)
    key.emplace_back("The names in lower case are probes. Each times one operation, at an equal CPU clock.");
  key.push_back(fmt::format("Only CPU time{} decides the verdict on the patch.",
                            comparison.tps_decides ? " or the work done" : ""));
  return key;
}

}  // namespace render
