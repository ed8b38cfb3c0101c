#pragma once

#include "exporter/json/value.hpp"
#include "model/comparison/input.hpp"
#include "model/comparison/verdict.hpp"
#include "model/history/load.hpp"
#include "render/document/phrases.hpp"

// What the JSON of a report, a rollout and the epochs share.

namespace exporter {

inline Json change_json(const std::optional<model::Change>& change) {
  const auto end = [&](double model::Change::*which) { return change ? Json(*change.*which) : Json(); };
  return {
      {"change", end(&model::Change::value)}, {"low", end(&model::Change::low)}, {"high", end(&model::Change::high)}};
}

inline Json input_json(const model::Input& input) {
  auto notes = input.notes;
  std::ranges::transform(notes, notes.begin(), render::without_backticks);
  return {{"used", input.used}, {"ignored", input.ignored}, {"notes", notes}, {"gaps", input.gaps}};
}

inline Json load_json(const std::optional<model::Load>& load) {
  if (!load) return {};
  return {{"source", load->source}, {"unit", base::name_of(load->unit)}, {"reason", base::name_of(load->reason)}};
}

}  // namespace exporter
