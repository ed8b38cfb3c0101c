#include "evidence/prometheus/host_series.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "evidence/prometheus/selector.hpp"
#include "model/counters/disk_names.hpp"

namespace evidence {
namespace {

std::optional<double> value_at(base::Date date, const PrometheusApi::Points& points) {
  const auto found = std::ranges::lower_bound(points, date, {}, &PrometheusApi::Points::value_type::first);
  return found != points.end() && found->first == date ? std::optional{found->second} : std::nullopt;
}

// Of all the modes at that time, which holds when CPUs come or go. Where an answer lacks one of them, the others would
// seem too large, so the share is not known. Only steal may be missing, as some kernels have none.
PrometheusApi::Matrix in_percent(Part part, const std::map<Part, PrometheusApi::Matrix>& seconds) {
  static const PrometheusApi::Points none;
  PrometheusApi::Matrix shares;
  for (const auto& [labels, points] : seconds.at(part)) {
    std::vector<std::pair<Part, const PrometheusApi::Points*>> modes;
    modes.reserve(seconds.size());
    for (const auto& [mode, matrix] : seconds)
      modes.emplace_back(mode, matrix.contains(labels) ? &matrix.at(labels) : &none);
    PrometheusApi::Points known;
    for (const auto& [date, value] : points) {
      double whole = 0;
      for (const auto& [mode, others] : modes)
        whole += value_at(date, *others).value_or(mode == Part::steal ? 0 : std::nan(""));
      if (whole > 0) known.emplace_back(date, 100 * value / whole);
    }
    if (!known.empty()) shares[labels] = std::move(known);
  }
  return shares;
}

class HostSeriesReader {
 public:
  HostSeriesReader(const PrometheusTargets& targets, const Sampling& sampling, std::span<Host* const> batch)
      : targets_{targets},
        exporter_{targets.exporter()},
        sampling_{sampling},
        batch_{batch},
        matchers_{targets.own_series(batch)} {}

  void read_cpu_time() const {
    const std::map<Part, std::string_view> modes{{Part::system, "system|irq|softirq"},
                                                 {Part::user, exporter_.user_modes},
                                                 {Part::steal, "steal"},
                                                 {Part::idle, "idle|iowait"}};
    const auto series_of = [&](Part part, const std::string& matchers) {
      return fmt::format(R"({}{{{}mode=~"{}"}})", exporter_.cpu_seconds, matchers, modes.at(part));
    };
    std::map<Part, PrometheusApi::Matrix> seconds;
    for (const auto& mode : modes) {
      seconds[mode.first] = sampling_.of([&](const std::string& range) {
        return fmt::format("sum by ({}) (rate({}{}))", targets_.host_labels(), series_of(mode.first, matchers_), range);
      });
    }
    for (const auto part : {Part::system, Part::user, Part::steal})
      add(series_of(part, ""), part, in_percent(part, seconds));
  }

  void read_cpu_count() const {
    const bool has_metric = !exporter_.cpu_count.empty();
    read(std::string{has_metric ? exporter_.cpu_count : exporter_.cpu_seconds}, Part::cpus,
         [&](const std::string& /*range*/) {
           return has_metric
                      ? fmt::format("max by ({}) ({}{{{}}})", targets_.host_labels(), exporter_.cpu_count, matchers_)
                      : fmt::format(R"(count by ({}) ({}{{{}mode="idle"}}))", targets_.host_labels(),
                                    exporter_.cpu_seconds, matchers_);
         });
  }

  void read_disks(PrometheusApi& api) const {
    const auto disks = real_disks(api);
    const auto sum_of_rates = [&](const std::array<std::string_view, 2>& metrics, const std::string& range) {
      const auto rate = [&](std::string_view metric) { return fmt::format("rate({}{{{}}}{})", metric, disks, range); };
      // A rate drops the metric's name, so the writes need a label to be told from the reads.
      const auto writes = metrics[1].empty()
                              ? ""
                              : fmt::format(R"( or label_replace({}, "direction", "write", "", ""))", rate(metrics[1]));
      return fmt::format("sum by ({}) ({}{})", targets_.host_labels(), rate(metrics[0]), writes);
    };
    read(name_of_both(exporter_.disk_operations), Part::iops,
         [&](const std::string& range) { return sum_of_rates(exporter_.disk_operations, range); });
    read(name_of_both(exporter_.disk_seconds), Part::latency, [&](const std::string& range) {
      return fmt::format("1000 * {} / {}", sum_of_rates(exporter_.disk_seconds, range),
                         sum_of_rates(exporter_.disk_operations, range));
    });
  }

 private:
  static std::string name_of_both(const std::array<std::string_view, 2>& metrics) {
    return metrics[1].empty() ? std::string{metrics[0]} : fmt::format("{} + {}", metrics[0], metrics[1]);
  }

  // The matchers that count each I/O once. Drives for CDs and floppies are left out too.
  [[nodiscard]] std::string real_disks(PrometheusApi& api) const {
    auto matchers =
        fmt::format(R"x({}device!~"({}|sr|fd).*",)x", matchers_, base::join(model::virtual_disk_prefixes, "|"));
    const auto found = api.label_values("device", fmt::format("{}{{{}}}", exporter_.disk_operations[0], matchers),
                                        {sampling_.wanted().detailed_from, sampling_.wanted().whole().to});
    for (const auto& name : model::disks_counted_twice({found.begin(), found.end()}))
      matchers += label_is_not("device", name);
    return matchers;
  }

  void read(const std::string& name, Part part, const Sampling::Query& query) const {
    add(name, part, sampling_.of(query, Sampling::Times::detailed));
  }

  void add(const std::string& name, Part part, const PrometheusApi::Matrix& matrix) const {
    const Meaning meaning{.part = part, .is_given = true, .cpu_unit = CpuUnit::percent, .load_unit = LoadUnit::rate};
    const auto owners = targets_.owners_of(matrix, batch_);
    for (auto owner = owners.begin(); const auto& [labels, points] : matrix) {
      if (auto* const host = *owner++) sampling_.add(*host, {.name = name, .meaning = meaning}, points);
    }
  }

  const PrometheusTargets& targets_;
  const HostExporter& exporter_;
  const Sampling& sampling_;
  std::span<Host* const> batch_;
  std::string matchers_;
};

}  // namespace

void read_host_series(PrometheusApi& api, const PrometheusTargets& targets, const Sampling& sampling,
                      std::span<Host* const> batch) {
  const HostSeriesReader reader{targets, sampling, batch};
  reader.read_cpu_time();
  if (!sampling.wanted().has_details()) return;
  reader.read_cpu_count();
  reader.read_disks(api);
}

}  // namespace evidence
