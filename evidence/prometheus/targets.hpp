#pragma once

#include "evidence/prometheus/api.hpp"
#include "evidence/prometheus/exporters.hpp"

namespace evidence {

// The hosts whose CPU time a Prometheus has, and how to ask for their series.
class PrometheusTargets {
 public:
  // With 64 CPUs each, so many stay under Prometheus's limit on a query's samples.
  static constexpr std::size_t hosts_per_query = 20;

  // Throws if the selector matches none.
  PrometheusTargets(PrometheusApi& api, std::string selector, const Question& question);

  [[nodiscard]] const HostExporter& exporter() const { return *exporter_; }
  [[nodiscard]] const HostDirectory& directory() const { return directory_; }
  [[nodiscard]] std::vector<Host> hosts() const;
  [[nodiscard]] const model::Span& seen() const { return seen_; }
  [[nodiscard]] base::Seconds scrape_interval() const { return scrape_interval_; }

  // Matchers for these hosts' own series, and for those of any exporter under their names. Both let in namesakes.
  [[nodiscard]] std::string own_series(std::span<Host* const> batch) const;
  [[nodiscard]] std::string any_exporter_on(std::span<Host* const> batch) const;
  [[nodiscard]] std::set<std::string> names_of(std::span<Host* const> batch) const;  // without their ports
  // The labels that a sum must keep for its series to be told apart by host.
  [[nodiscard]] const std::string& host_labels() const { return host_labels_; }

  // For each series in turn, its host's id.
  [[nodiscard]] std::vector<std::optional<std::size_t>> owners_of(const PrometheusApi::Matrix& matrix) const;
  // The same as hosts, with null for a series that is of none in the batch.
  [[nodiscard]] std::vector<Host*> owners_of(const PrometheusApi::Matrix& matrix, std::span<Host* const> batch) const;

 private:
  std::vector<Target> find_targets(PrometheusApi& api, const Question& question);
  void index(std::vector<Target> targets);
  [[nodiscard]] std::set<std::string> instances_of(std::span<Host* const> batch) const;

  std::string selector_;
  const HostExporter* exporter_ = nullptr;
  HostDirectory directory_;
  std::map<Labels, std::size_t> hosts_by_target_;
  std::set<std::string> label_names_;
  std::string host_labels_;
  model::Span seen_{base::Date::max(), base::Date::min()};
  base::Seconds scrape_interval_{};
};

}  // namespace evidence
