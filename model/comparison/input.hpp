#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/history/series.hpp"

namespace model {

// What a report was made from, in the source's own names.
struct Input {
  std::optional<std::string> host;
  std::map<std::string, std::vector<std::string>> used;  // for each signal, by its name
  std::vector<std::string> ignored;
  std::vector<std::string> notes;  // sentences on what was converted or ignored
  std::vector<std::string> gaps;   // sentences on what the source warned of, left out or could not give

  // Partial data may show a cost, and never clear a patch.
  [[nodiscard]] bool is_partial() const { return !gaps.empty(); }
};

constexpr std::string_view signal_name(Series series) {
  return series == Series::disk_latency_ms ? "disk_latency" : base::name_of(series);
}

}  // namespace model
