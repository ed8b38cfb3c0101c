#pragma once

#include "evidence/csv/vocabulary.hpp"

namespace evidence {

// Empty, or a word for "unknown" such as null, NaN or Infinity.
bool means_no_value(std::string_view cell);

struct CellValue {
  double number = 0;
  bool has_unit = false;  // such as % or /min, which then goes before what a name or a flag says
};

// A number as spreadsheets and Grafana format it: "1,234.5", "12,5 %", "1.2 K ops/s". Whatever its unit, a rate comes
// out for each second, and a duration in milliseconds.
std::optional<CellValue> parse_cell(std::string_view cell, Quantity quantity, DecimalMark mark);

// The only mark with which this cell makes sense. Nothing for "12" or "1,234".
std::optional<DecimalMark> decimal_mark_of(std::string_view cell, Quantity quantity);

}  // namespace evidence
