#pragma once

#include <string>
#include <vector>

#include "base/time.hpp"

namespace render {

struct Tick {
  double at = 0;
  std::string label;
};

struct Axis {
  std::string title;
  double from = 0;
  double to = 0;
  std::vector<Tick> ticks;
};

// Round numbers from 0 to `most` or just past it.
Axis amount_axis(std::string title, double most);

// Ratios of either sign, shown in percent.
Axis change_axis(std::string title, double least, double most);

// Its places are those that `place_of` gives.
Axis date_axis(base::Date from, base::Date to);
inline double place_of(base::Date date) { return date.time_since_epoch().count(); }

std::string day_text(base::Date date);  // "9 Jan"

}  // namespace render
