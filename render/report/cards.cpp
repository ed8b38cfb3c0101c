#include "render/report/cards.hpp"

#include <fmt/format.h>

#include "formats/dates.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

Row signal_headline(const model::Signal& signal, const model::Comparison& comparison) {
  const auto& change = signal.change.value();
  Row row{signal_label(signal.series, comparison.load), change_text(change.value), "for the same work",
          tone_of(signal.verdict)};
  if (signal.series == model::Series::system) row.note = "CPU time in the kernel, for the same work";
  if (comparison.has(model::Cause::no_load_signal)) row.note = "at an unknown load";
  if (signal.series == model::Series::tps) {
    row.note = comparison.tps_decides ? "work done at full load" : "work that the same CPU time can do";
    if (!comparison.tps_decides) row.label = "Headroom";
  }
  row.note += fmt::format(" ({})", range_text(change));
  return row;
}

}  // namespace

Cards cards_of(const model::Comparison& comparison) {
  const auto until = formats::date_text(comparison.windows.since.to);
  Cards cards{{{"Verdict", verdict_text(comparison.verdict),
                comparison.is_provisional ? fmt::format("provisional until {} UTC", until)
                                          : "final, as no more data will be added",
                tone_of(comparison.verdict)}}};
  for (const auto series : {model::Series::cpu, model::Series::system, model::Series::tps}) {
    const auto& signal = comparison.signal(series);
    if (!signal.change) continue;
    const auto place = &signal == deciding_signal(comparison) ? cards.begin() + 1 : cards.end();
    cards.insert(place, {signal_headline(signal, comparison)});
  }
  return cards;
}

}  // namespace render
