#pragma once

#include "evidence/series/series.hpp"
#include "model/comparison/input.hpp"
#include "model/history/interval.hpp"

namespace evidence {

struct Signals {
  model::Intervals intervals;
  model::Input input;
};

// The first server whose work is the host's load. One that does next to nothing, as an idle PostgreSQL beside a busy
// nginx does, is passed over.
std::optional<std::string> busy_server_among(const std::vector<Series>& series);

// Each source and unit of work that this exporter counts.
std::vector<std::pair<std::string_view, std::string_view>> own_loads_best_first();

// Makes one host's signals of its series, whichever source they are from. Throws base::ParseError, or Unclear.
Signals signals_of(std::vector<Series> series, const BinGrid& grid);

}  // namespace evidence
