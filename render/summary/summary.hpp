#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "model/snapshot.hpp"
#include "render/summary/run.hpp"

namespace render {

enum class Tone { plain, good, warning, bad };
constexpr auto names_of(Tone /*tag*/) {
  using enum Tone;
  return std::to_array<base::Named<Tone>>({{plain, "plain"}, {good, "good"}, {warning, "warning"}, {bad, "bad"}});
}

struct Row {
  std::string label;
  std::string value;
  std::string note;
  Tone tone = Tone::plain;    // of the value
  std::optional<double> bar;  // the value's part of a whole, for a page to draw
};

struct Section {
  std::string title;
  std::vector<Row> rows;
  std::string intro;  // explains the rows' terms
};

using Summary = std::vector<Section>;

// Without the empty sections, and with every text one line of printable UTF-8.
Summary tidied(Summary summary);

// The snapshot in words, for `check`.
Summary summarise(const model::Snapshot& snapshot);

// The same for `measure`.
Summary summarise(const model::Snapshot& snapshot, const Run& run);

}  // namespace render
