#pragma once

#include <vector>

#include "model/comparison/causes.hpp"
#include "model/comparison/periods.hpp"

namespace model {

struct Confounder {
  Cause cause;
  Bias bias;  // about a cost

  template <typename Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(cause);
  }
  [[nodiscard]] std::string_view name() const {
    return std::visit([](const auto& kind) { return kind.name; }, cause);
  }
};

// Those that the series show. The windows' own are the caller's to add.
std::vector<Confounder> confounders_in(const Periods& periods);

// What leaves no figure for the workload at all: the host did next to nothing on one side of the patch, or on both.
// It takes the mean of each side. A load that is counted on both cannot have stopped.
std::optional<Confounder> lack_of_work_in(const Interval& before, const Interval& after, bool is_load_counted);

// Other programs leave a server's cost alone, but on a saturated host they take the time that its TPS needs.
Bias crowding_in(const Periods& periods);

}  // namespace model
