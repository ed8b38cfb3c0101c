#pragma once

#include <functional>
#include <map>

#include "evidence/prometheus/client.hpp"
#include "model/comparison/windows.hpp"

namespace evidence {

class PrometheusApi {
 public:
  // Far under Prometheus's 11,000, so that a host with many CPUs also stays under its limit on samples.
  static constexpr int points_per_page = 2000;

  using Labels = std::map<std::string, std::string>;
  using Points = std::map<base::Date, double>;

  using Get = std::function<PrometheusClient::Answer(const std::string& path, const PrometheusClient::Parameters&)>;

  explicit PrometheusApi(Get get) : get_{std::move(get)} {}

  // Of the series that there were during the span.
  std::vector<std::string> label_values(const std::string& label, const std::string& series, const model::Span& span);

  // At the span's start and every step after it. Values that are not finite are left out.
  std::map<Labels, Points> range(const std::string& query, const model::Span& span, base::Seconds step);

 private:
  Get get_;
};

// In PromQL, a label that is missing is the same as an empty one.
inline std::string label_in(const PrometheusApi::Labels& labels, const std::string& name) {
  return labels.contains(name) ? labels.at(name) : "";
}

}  // namespace evidence
