#pragma once

#include <array>

#include "model/prices/published_costs.hpp"

namespace model {

// How much was done of each thing that has a price.
struct Amounts {
  Estimate calls;
  Estimate other_entries;
  Estimate refills;
  Estimate context_switches;
  Estimate kernel_code_seconds;
  Estimate user_seconds;

  static constexpr auto all() {
    return std::array{&Amounts::calls,
                      &Amounts::other_entries,
                      &Amounts::refills,
                      &Amounts::context_switches,
                      &Amounts::kernel_code_seconds,
                      &Amounts::user_seconds};
  }
  void add(const Amounts& more, double times = 1) {
    for (const auto amount : all()) this->*amount = this->*amount + more.*amount * times;
  }
  [[nodiscard]] Estimate of(PaidOn paid_on) const;
};

// Amount times price, in seconds, for the live figure and the forecast alike. The price is in seconds for each event,
// or for each second of kernel code.
Estimate cost_of(const Amounts& amounts, PaidOn paid_on, const Estimate& price);

}  // namespace model
