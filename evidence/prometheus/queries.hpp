#pragma once

#include "evidence/prometheus/api.hpp"

// The PromQL that one host's report and a fleet's share.

namespace evidence {

inline constexpr auto system_modes = "system|irq|softirq";
inline constexpr auto commits_metric = "pg_stat_database_xact_commit(_total)?";
inline constexpr auto rollbacks_metric = "pg_stat_database_xact_rollback(_total)?";

// What is to be summed for the user's load. A bare series is a rate if its name says that it is a counter. Anything
// else is PromQL of the user's.
std::string load_expression(const std::string& load, base::Seconds window);

struct Scrapes {
  base::Seconds every{};
  base::Date last;  // to within some hours

  // The shortest window that gives a rate at this step.
  [[nodiscard]] base::Seconds rate_window(base::Seconds step) const;
};

// Nothing if the series has no sample in the span.
std::optional<Scrapes> scrapes_of(PrometheusApi& api, const std::string& series, const model::Span& span);

}  // namespace evidence
