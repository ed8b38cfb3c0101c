#pragma once

#include "evidence/prometheus/api.hpp"

namespace evidence {

// Evaluates queries over the times that are wanted, each span at the step that it needs.
class Sampling {
 public:
  Sampling(PrometheusApi& api, const Wanted& wanted, base::Seconds scrape_interval)
      : api_{api}, wanted_{wanted}, scrape_interval_{scrape_interval} {}

  // It gets the range that a rate needs, as in "[300s]".
  using Query = std::function<std::string(const std::string& range)>;
  enum class Times { all, detailed };

  // Each point has the date at which its step begins.
  [[nodiscard]] PrometheusApi::Matrix of(const Query& query, Times times = Times::all) const;

  // Adds to the host's series of that name and those labels, so that replicas of one target make one series.
  void add(Host& host, Series series, const PrometheusApi::Points& points) const;
  [[nodiscard]] Samples samples_of(const PrometheusApi::Points& points, Samples so_far = {}) const;

  [[nodiscard]] const Wanted& wanted() const { return wanted_; }

 private:
  PrometheusApi& api_;
  const Wanted& wanted_;
  base::Seconds scrape_interval_;
};

}  // namespace evidence
