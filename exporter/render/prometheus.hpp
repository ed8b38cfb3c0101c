#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "exporter/metrics.hpp"

namespace exporter {

// The metric table's values in Prometheus's text format. Safe to call from any thread.
//
// prometheus-cpp's serializer would take a quarter of a scrape's time, on names and labels that hardly ever change.
// So what it writes around the values is kept.
class MetricsText {
 public:
  std::string render(const model::Snapshot& snapshot);

 private:
  struct Frame {
    Samples samples;                        // that it was made for
    std::vector<std::string> before_value;  // of each
  };

  std::mutex mutex_;
  std::map<const Metric*, Frame> frames_;
  std::size_t last_size_ = 0;
};

inline std::string to_prometheus(const model::Snapshot& snapshot) { return MetricsText{}.render(snapshot); }

}  // namespace exporter
