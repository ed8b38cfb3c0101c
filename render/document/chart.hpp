#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/document/axes.hpp"

namespace render {

// A figure whose vertical axis includes 0. Its two sides differ in shape as well as in colour.
struct Chart {
  struct Dot {
    double x = 0;
    double y = 0;
  };
  enum class Side { before, after };  // or the controls and the patched hosts
  enum class Drawn { line, level, dots, large_dots };
  struct Plot {
    Side side{};
    Drawn drawn = Drawn::line;
    std::string legend;  // empty to leave it out of the legend
    std::vector<Dot> dots;
  };
  struct Band {
    double from = 0;
    double to = 0;
    std::string label;
  };

  std::string title;
  Axis x;
  std::string y_title;
  std::vector<Plot> plots;
  double widest_step = 0;  // a line breaks where its dots are further apart: there is no data there
  std::optional<Band> shaded;
  bool is_of_changes = false;  // its values are ratios of either sign, shown in percent
  std::string note;
};

// Takes out the few dots that lie so far off that they would squeeze the rest, and says so in the chart's note.
void leave_out_far_dots(Chart& chart);

}  // namespace render
