#pragma once

#include <span>

#include "evidence/fleet.hpp"
#include "evidence/prometheus/kernels.hpp"

namespace evidence {

// The series of one kind of exporter.
struct FleetSeries {
  std::string_view cpu;
  std::string_view busy_modes;
  LevelSeries levels;
  bool counts_work = false;
};

// Reads a fleet's CPU time and load, a few hosts at a time.
class CostReader {
 public:
  CostReader(PrometheusApi& api, const PrometheusOptions& options, const FleetSeries& series, const model::Span& span,
             const model::CompareSettings& settings, std::size_t fleet_size);

  // The hosts are by their instance.
  void read(const std::string& selector, const std::map<std::string, model::FleetHost*>& hosts);

  [[nodiscard]] model::Input input() const { return input_.result(); }

 private:
  using ByInstance = std::map<std::string, model::Intervals>;

  [[nodiscard]] std::size_t slot_of(base::Date end) const;
  void read_outside_load(const std::string& query, std::size_t fleet_size);
  void read_cpu_time(model::Series series, std::string_view modes, const std::string& selector, ByInstance& hosts);
  void read_work(const std::string& selector, ByInstance& hosts);
  void add_load(const std::string& instance, model::Intervals& intervals);

  PrometheusApi& api_;
  const FleetSeries& series_;
  const model::CompareSettings& settings_;
  model::Span span_;
  base::Seconds step_;
  base::Seconds window_;
  std::size_t slots_;
  bool reads_work_;
  // From another exporter, by the host's name. A value that is unknown is not a number.
  std::map<std::string, std::vector<float>, std::less<>> outside_load_;
  std::vector<std::string> outside_load_names_;
  FleetInput input_;
};

}  // namespace evidence
