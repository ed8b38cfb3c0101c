#include "render/forecast/forecast.hpp"

#include "render/forecast/words.hpp"

namespace render {
namespace {

Passage passage_of_notes(const std::vector<std::string>& notes) {
  Passage passage;
  for (const auto& note : notes) passage.blocks.emplace_back(Paragraph{note, Paragraph::Role::note});
  return passage;
}

}  // namespace

Document forecast_document(const model::Forecast& forecast) {
  Definitions options;
  for (const auto& option : forecast.options) options.items.emplace_back(option.reboot.flags, option_text(option));
  return {.passages = {passage_of_notes(forecast_lead(forecast)),
                       {.blocks = {forecast_table(forecast)}},
                       {"Who could attack whom, for each row", {options}, Passage::Look::folded},
                       passage_of_notes(forecast_notes(forecast))}};
}

}  // namespace render
