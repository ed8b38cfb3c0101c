#pragma once

#include "model/comparison/comparison.hpp"
#include "model/comparison/evidence.hpp"
#include "model/kernel_time/account.hpp"

namespace model {

// A patch, its verdict, and enough of the data to draw.
struct Report {
  static constexpr double most_bins = 1100;

  Report(Evidence evidence, CompareSettings chosen);

  CompareSettings settings;
  Comparison comparison;
  std::vector<std::string> changes;
  Input input;
  Seconds bin;
  Intervals bins;
  std::optional<Causes> causes;  // only from a history
  std::optional<Account> account;
};

}  // namespace model
