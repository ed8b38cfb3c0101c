#pragma once

#include <string>
#include <vector>

#include "render/summary/summary.hpp"

namespace render {

struct Cell {
  std::string text;  // one line of printable UTF-8
  Tone tone = Tone::plain;
};

enum class Align { left, right };

struct Table {
  std::vector<std::pair<std::string, Align>> columns;
  std::vector<std::vector<Cell>> rows;
};

}  // namespace render
