#include "exporter/json/epochs.hpp"

#include <algorithm>

#include "exporter/json/comparison.hpp"
#include "exporter/json/overhead.hpp"
#include "formats/dates.hpp"
#include "model/comparison/comparison.hpp"
#include "model/history/side_by_side.hpp"

namespace exporter {
namespace {

Json figures_json(const model::EpochFigures& figures, const model::EpochFigures& baseline) {
  Json object{{"recorded_seconds", figures.recorded.count()},
              {"overhead", figures.overhead ? estimate_json(*figures.overhead) : Json()},
              {"probes", Json::object()}};
  const auto ratio_of = [&](const model::SeriesKey& series) { return or_null(figures.ratio_to(baseline, series)); };
  for (const auto series : base::all_of<model::Series>()) {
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

std::string epochs_json(const model::History& history, const std::optional<model::Load>& load, std::size_t baseline) {
  std::vector<model::EpochFigures> figures;
  std::ranges::transform(history, std::back_inserter(figures), model::figures_of);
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
