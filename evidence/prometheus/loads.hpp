#pragma once

#include "evidence/prometheus/sampling.hpp"
#include "evidence/prometheus/targets.hpp"

namespace evidence {

// Finds the series that count each host's work: the user's, or else those of the usual exporters.
class LoadReader {
 public:
  LoadReader(PrometheusApi& api, const PrometheusTargets& targets, const PrometheusOptions& options, bool is_of_fleet)
      : api_{api}, targets_{targets}, options_{options}, is_of_fleet_{is_of_fleet} {}

  void read(const Sampling& sampling, std::span<Host* const> batch);

 private:
  void read_likeliest(const Sampling& sampling, std::span<Host* const> batch);
  void read_usual(const Sampling& sampling, std::span<Host* const> batch);
  void read_own_work(const Sampling& sampling, std::span<Host* const> batch);
  void read_users(const Sampling& sampling, std::span<Host* const> batch);
  PrometheusApi::Matrix users_query_for(const Sampling& sampling, std::span<Host* const> batch);
  [[nodiscard]] PrometheusApi::Matrix sum_of(const Sampling& sampling, std::string_view function,
                                             const std::string& series, std::string_view more_labels = "") const;
  // `is_chosen` is whether the user's own matchers picked these series.
  void hand_out(const Sampling& sampling, const PrometheusApi::Matrix& matrix, std::span<Host* const> batch,
                const Series& like, bool is_chosen);
  std::vector<const Labels*> chosen_for(Host& host, const std::vector<const Labels*>& unowned, bool is_chosen);

  PrometheusApi& api_;
  const PrometheusTargets& targets_;
  const PrometheusOptions& options_;
  bool is_of_fleet_;
  std::map<Host*, std::string> doubts_;  // on a load that was found and not taken
  bool is_users_a_counter_ = false;
  // A query of the user's cannot be asked for some hosts only, so it is asked once.
  std::optional<std::map<std::string, PrometheusApi::Matrix>> users_query_by_name_;
};

}  // namespace evidence
