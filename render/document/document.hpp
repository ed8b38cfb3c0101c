#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/names.hpp"
#include "render/document/chart.hpp"

// What a command has to say, for terminal/ or html/ to write. Any text in it may hold any bytes, because the writers
// make all of it safe. They leave out a block that is empty, and a passage that has no block to show.

namespace render {

enum class Tone { plain, good, warning, bad };
constexpr auto names_of(Tone /*tag*/) {
  using enum Tone;
  return std::to_array<base::Named<Tone>>({{plain, "plain"}, {good, "good"}, {warning, "warning"}, {bad, "bad"}});
}

struct Paragraph {
  enum class Role {
    plain,
    note,
    answer,
    notice,  // a warning
    byline,  // it stands under a page's title, and a terminal leaves it out
  };

  std::string text;
  Role role = Role::plain;
};

struct List {
  std::vector<std::string> items;
};

struct Definitions {
  std::vector<std::pair<std::string, std::string>> items;  // each is a term, and sentences on it
};

struct Row {
  std::string label;
  std::string value;
  std::string note;
  Tone tone = Tone::plain;    // of the value
  std::optional<double> bar;  // the value's part of a whole, for a page to draw
  double bar_change = 0;      // drawn after the bar, as what was added or taken away
};

// The rows of all of a document's sections line up.
struct Section {
  std::string title;
  std::vector<Row> rows;
  std::string intro;  // explains the rows' terms
};

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};

enum class Align { left, right };

struct Table {
  std::vector<std::pair<std::string, Align>> columns;
  std::vector<std::vector<Cell>> rows;
  bool has_tall_cells = false;  // only then does a line feed start another line in its cell
};

// A headline figure, which may link to the section of that title.
struct Card {
  Row row;
  std::string section;
};

// Only a page shows cards and charts, so they must not be alone in saying anything that matters.
using Cards = std::vector<Card>;
struct Charts {
  std::string note;  // on how to read them
  std::vector<Chart> charts;
};

using Block = std::variant<Paragraph, List, Definitions, Section, Table, Cards, Charts>;

struct Passage {
  // How a page sets it apart. The reader can open what is folded, and close what is unfolded.
  enum class Look { major, minor, key, box, warning, folded, unfolded };

  std::string title;  // may be empty
  std::vector<Block> blocks;
  Look look = Look::major;
  bool may_be_abridged = false;  // its tables and lists grow with the fleet, and the JSON has them whole
};
using Passages = std::vector<Passage>;

struct Document {
  std::string title;
  Tone tone = Tone::plain;  // of the title
  Passages passages;
};

// The passage's blocks. If it may be abridged, each table and list ends after `most_rows`, and a note says so.
std::vector<Block> blocks_shown(const Passage& passage, std::size_t most_rows);

}  // namespace render
