#pragma once

#include "evidence/csv/options.hpp"
#include "evidence/names.hpp"

// What the names of columns and series mean, as monitoring tools and people write them.

namespace evidence {

struct CellMeaning : Meaning {
  Quantity quantity{};
  double per_second = 1;  // what makes a rate of it, if the name says "per minute"
};

// By the user's own names, or else by the usual ones.
std::optional<CellMeaning> meaning_of(std::string_view name, const CsvOptions& options);

// Whether --csv.column can name this part, which must be one that a file can have.
bool can_be_given(Part part);

// What --csv.column says of this name.
std::optional<Column> column_given(std::string_view name, const CsvOptions& options);

// A host's column, and any other whose values are sure to tell series apart, such as the database or the device.
bool is_host_column(std::string_view name, const CsvOptions& options);
bool is_label_column(std::string_view name);

}  // namespace evidence
