#pragma once

#include "evidence/prometheus/api.hpp"
#include "model/history/epoch.hpp"

// Which series are one host's, and when its kernel changed.

namespace evidence {

struct HostSelectors {
  std::string instance;
  std::string node;
  std::optional<std::string> postgres;
  std::optional<std::string> load;  // the user's own series, in place of PostgreSQL's
};

// Throws unless the selectors leave one host, and at most one PostgreSQL.
HostSelectors find_host(PrometheusApi& api, const PrometheusOptions& options, const model::Span& span);

// One epoch for each kernel in node_uname_info, to the minute, without intervals.
model::History kernels_of(PrometheusApi& api, const HostSelectors& host, const model::Span& span);

}  // namespace evidence
